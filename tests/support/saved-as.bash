# shellcheck shell=bash
# Text as editors save it.

# shellcheck disable=SC2034 # Read by the tests.
SAVED_FORMS=(plain unended bom crlf utf-16le utf-16be)

# saved_as FORM: filters UTF-8 text. As on Windows, UTF-16 has a mark and CRLF.
saved_as() {
	case $1 in
	plain) cat ;;
	unended) printf '%s' "$(cat)" ;;
	bom) printf '\xef\xbb\xbf' && cat ;;
	crlf) sed 's/$/\r/' ;;
	cr) tr '\n' '\r' ;;
	utf-16??) saved_as bom | saved_as crlf | iconv -f UTF-8 -t "$1" ;;
	esac
}
