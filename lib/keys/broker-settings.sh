# The parts of the broker's settings (helpers/broker/settings.h) that say how to reach a server. All need config_load.

use settings/company-proxy share/certificates keys/store

# broker_print_route SCOPE URL
broker_print_route() {
	company_proxy_load
	provider_is_loopback "$2" || printf '%s\0' "$1.proxy=$COMPANY_PROXY"
}

# OpenSSL reads a folder of hashed names one authority at a time, while parsing a whole bundle costs each new connection
# 100 ms. So the folder is used where there is one.
broker_print_trust() {
	local hashed=(/etc/ssl/certs/*.0) certificates
	if ((${#hashed[@]})); then
		printf 'ca-folder=/etc/ssl/certs\0'
		certificates=$(certificates_print_extra) || return
	else
		certificates=$(certificates_print_all) || return
	fi
	printf 'ca-certificates=%s\0' "$certificates"
}

# The version comes last, so that settings which were cut short have none.
broker_print_ending() {
	company_proxy_load
	printf '%s\0' "no-proxy=$COMPANY_NO_PROXY"
	broker_print_trust && printf 'version=1\0'
}
