# shellcheck shell=bash
# The way out of a company network: one proxy and one set of certificate authorities, for the
# image build and for every helper. All need config_load first.

use settings/read settings/host-env

# Sets UPSTREAM_PROXY (a URL that may hold a password, or empty) and UPSTREAM_NO_PROXY.
# shellcheck disable=SC2034 # Read by the callers.
upstream_load() {
	host_env_load
	UPSTREAM_PROXY=${CONFIG['upstream-proxy']:-${HOST_ENV[https_proxy]:-${HOST_ENV[HTTPS_PROXY]-}}}
	UPSTREAM_NO_PROXY=${HOST_ENV[no_proxy]:-${HOST_ENV[NO_PROXY]-}}
	[[ $UPSTREAM_PROXY != none ]] || UPSTREAM_PROXY=
	[[ -z $UPSTREAM_PROXY || $UPSTREAM_PROXY == *://* ]] || UPSTREAM_PROXY=http://$UPSTREAM_PROXY
}

# After upstream_load, for a program that takes its proxy from the environment.
upstream_export() {
	[[ -z $UPSTREAM_PROXY ]] || export http_proxy=$UPSTREAM_PROXY https_proxy=$UPSTREAM_PROXY no_proxy=$UPSTREAM_NO_PROXY
}

# Certificates only: a file that also holds its private key must not carry that into a guest.
print_certificates() {
	(($# == 0)) || awk '/^-----BEGIN CERTIFICATE-----/, /^-----END CERTIFICATE-----/ { sub(/\r$/, ""); print }' "$@"
}

# The authorities that the host's administrator added, and those in ca-certs, as PEM.
upstream_extra_certificates() {
	local file configured files=() certificates
	config_list configured ca-certs
	for file in "${configured[@]}"; do
		use base/text share/safety
		vet_out_of_reach "$file" ca-certs
		[[ -f $file && -r $file ]] || die "cannot read $file, which ca-certs names" "correct it: aibox config edit"
		# Files that were joined keep each one's mark.
		certificates=$(text_decode <"$file" | sed "s/^$UTF8_BOM//" | print_certificates -) || certificates=
		[[ -n $certificates ]] ||
			die "$file, which ca-certs names, holds no PEM certificate" \
				"convert it: openssl x509 -inform der -in $(quoted "$file") -out NEW.pem"
		printf '%s\n' "$certificates"
	done
	for file in /usr/local/share/ca-certificates/{,*/}*.crt /etc/pki/ca-trust/source/anchors/* \
		/etc/ca-certificates/trust-source/anchors/*; do
		[[ ! -f $file || ! -r $file ]] || files+=("$file")
	done
	print_certificates "${files[@]}"
}

# Everything that a helper should trust, as PEM.
upstream_ca_bundle() {
	local file
	for file in /etc/ssl/certs/ca-certificates.crt /etc/pki/tls/certs/ca-bundle.crt; do
		[[ -r $file ]] || continue
		print_certificates "$file"
		break
	done
	upstream_extra_certificates
}
