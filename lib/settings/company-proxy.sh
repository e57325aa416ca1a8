# The proxy through which a company's network reaches the internet, for the image build and for every helper.
# All need config_load first.

use settings/host-env settings/read

# Sets COMPANY_PROXY (a URL that may hold a password, or empty) and COMPANY_NO_PROXY.
# shellcheck disable=SC2034 # Read by the callers.
company_proxy_load() {
	host_env_load
	COMPANY_PROXY=${CONFIG['upstream-proxy']:-${HOST_ENV[https_proxy]:-${HOST_ENV[HTTPS_PROXY]-}}}
	COMPANY_NO_PROXY=${HOST_ENV[no_proxy]:-${HOST_ENV[NO_PROXY]-}}
	if [[ $COMPANY_PROXY == none ]]; then COMPANY_PROXY=; fi
	[[ -z $COMPANY_PROXY || $COMPANY_PROXY == *://* ]] || COMPANY_PROXY=http://$COMPANY_PROXY
}

# After company_proxy_load, for a program that takes its proxy from the environment.
company_proxy_export() {
	[[ -z $COMPANY_PROXY ]] || export http_proxy=$COMPANY_PROXY https_proxy=$COMPANY_PROXY no_proxy=$COMPANY_NO_PROXY
}
