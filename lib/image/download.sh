# Fetching a large file whose SHA-256 sum is known, through the company's proxy if there is one. Needs config_load.

use settings/company-proxy share/certificates

DOWNLOAD_TRIES=5
DOWNLOAD_STALL_SECONDS=60

# file_sum FILE
file_sum() {
	local line
	line=$(sha256sum <"$1") || return
	printf '%s\n' "${line:0:64}"
}

# url_for_people URL: without the login and the query, either of which may be a secret.
url_for_people() {
	sed -E 's,[?#].*,,; s,^([^/]*//)[^/]*@,\1,' <<<"$1"
}

# download_more URL FILE MOST_BYTES AUTHORITIES: adds to FILE what it lacks. The status is curl's.
download_more() (
	local url=${1//\\/\\\\} meter=(--silent --show-error)
	if $FANCY; then meter=(--progress-bar); fi
	# The proxy and the address may hold passwords, so neither is on the command line.
	company_proxy_export
	# curl before 8.4 holds only a declared length to its limit.
	trap '' XFSZ
	ulimit -f $(($3 >> 10)) 2>/dev/null
	curl -q --config - "${meter[@]}" --fail --location --max-redirs 10 --globoff --proto '=http,https' \
		--cacert "$4" --proxy-cacert "$4" --connect-timeout 30 --speed-limit 1 --speed-time "$DOWNLOAD_STALL_SECONDS" \
		--max-filesize "$3" --continue-at - --output "$2" <<<"url = \"${url//\"/\\\"}\""
)

# download_fail URL FILE MOST_BYTES CURL_STATUS
download_fail() {
	local advice='check the address, and upstream-proxy if your network needs one'
	case $4 in
	23 | 63)
		rm -f -- "$2"
		advice="it is larger than $(human_size "$3"), or there is no room for it in ${2%/*}; see what takes space: aibox disk"
		;;
	60) advice="if a company's authority signed its certificate: aibox config add --global ca-certs FILE" ;;
	esac
	if [[ -s $2 ]]; then advice="the same command goes on from the $(human_size "$(stat -c %s -- "$2")") that arrived"; fi
	die "cannot download $(url_for_people "$1")" "$advice"
}

# download URL FILE SUM MOST_BYTES: leaves the caller to compare the sum. FILE may hold the start from an earlier try.
download() {
	local try status authorities=$2.pem
	if [[ -s $2 ]]; then
		if [[ $(file_sum "$2") == "$3" ]]; then return 0; fi
		note "Going on with $(url_for_people "$1") after $(human_size "$(stat -c %s -- "$2")")"
	else
		note "Downloading $(url_for_people "$1")"
	fi
	company_proxy_load
	certificates_print_all >"$authorities"
	for ((try = 0; try < DOWNLOAD_TRIES; try++)); do
		status=0
		download_more "$1" "$2" "$4" "$authorities" || status=$?
		case $status in
		# The connection broke or stalled.
		16 | 18 | 28 | 52 | 55 | 56 | 92) [[ -s $2 ]] || break ;;
		33 | 36) note 'The server cannot resume, so the download starts again.' && rm -f -- "$2" ;;
		*) break ;;
		esac
	done
	rm -f -- "$authorities"
	((status == 0)) || download_fail "$1" "$2" "$4" "$status"
}
