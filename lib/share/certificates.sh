# The certificate authorities that a box and the host's helpers trust, beyond the usual ones. All need config_load.

use settings/read

# Certificates only: a file that also holds its private key must not carry that into a guest. PEM is printable
# ASCII, so whatever else an editor has put on its lines is left out.
print_certificates() {
	(($# == 0)) || awk '/^[^ -~]*-----BEGIN CERTIFICATE-----/, /^-----END CERTIFICATE-----/ { gsub(/[^ -~]/, ""); print }' "$@"
}

# The authorities that the host's administrator added, and those in ca-certs, as PEM.
certificates_print_extra() {
	local file configured files=() certificates
	config_list configured ca-certs
	for file in "${configured[@]}"; do
		use base/text share/safety
		vet_out_of_reach "$file" ca-certs
		[[ -f $file && -r $file ]] || die "cannot read $file, which ca-certs names" "correct it: aibox config edit"
		certificates=$(text_decode <"$file" | print_certificates -) || certificates=
		[[ -n $certificates ]] ||
			die "$file, which ca-certs names, holds no PEM certificate" \
				"convert it: openssl x509 -inform der -in $(quoted "$file") -out NEW.pem"
		printf '%s\n' "$certificates"
	done
	for file in /usr/local/share/ca-certificates/{,*/}*.crt /etc/pki/ca-trust/source/anchors/* \
		/etc/ca-certificates/trust-source/anchors/*; do
		if [[ -f $file && -r $file ]]; then files+=("$file"); fi
	done
	print_certificates "${files[@]}"
}

# Everything that a helper should trust, as PEM.
certificates_print_all() {
	local file
	for file in /etc/ssl/certs/ca-certificates.crt /etc/pki/tls/certs/ca-bundle.crt; do
		[[ -r $file ]] || continue
		print_certificates "$file"
		break
	done
	certificates_print_extra
}
