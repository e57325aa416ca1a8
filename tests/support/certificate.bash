# shellcheck shell=bash

# make_certificate FOLDER NAME...: ca.pem, and server.pem with server.key for the names.
make_certificate() {
	local folder=$1 names new_key=(-newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes -days 2)
	printf -v names 'DNS:%s,' "${@:2}"
	openssl req -x509 "${new_key[@]}" -subj '/CN=Test authority' -keyout "$folder/ca.key" -out "$folder/ca.pem"
	openssl req -x509 "${new_key[@]}" -subj /CN=mock -CA "$folder/ca.pem" -CAkey "$folder/ca.key" \
		-addext "subjectAltName=${names%,}" -addext basicConstraints=CA:FALSE \
		-keyout "$folder/server.key" -out "$folder/server.pem"
} 2>/dev/null
