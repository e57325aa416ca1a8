# shellcheck shell=bash
# Text as people's editors save it.

UTF8_BOM=$'\xef\xbb\xbf'

# Copies stdin without its byte order mark, and as UTF-8 if the mark says UTF-16. Fails if that is broken.
text_decode() {
	local start
	# This succeeds at two bytes, or at a NUL, which it drops.
	if ! IFS= read -r -d '' -n 2 start; then
		printf '%s' "$start"
		return 0
	fi
	case $start in
	$'\xff\xfe') iconv -f UTF-16LE -t UTF-8 2>/dev/null ;;
	$'\xfe\xff') iconv -f UTF-16BE -t UTF-8 2>/dev/null ;;
	??) { printf '%s' "$start" && cat; } | sed "1s/^$UTF8_BOM//" ;;
	*) printf '%s\0' "$start" && cat ;;
	esac
}
