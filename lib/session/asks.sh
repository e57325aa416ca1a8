# What a guest may ask of the user's desktop: to open a page, or to copy a text. All of it is hostile.

use settings/read runtime/supervisors share/user-env ports/host-ports box/forwards session/browser session/question

ASK_TEXT_BYTES=$((1 << 20))
ASK_URL_BYTES=4000
ASK_LOOPBACK='(localhost|127\.0\.0\.1)'

# ask_answer SESSION: stdin is "TARGET;BASE64".
ask_answer() {
	local target subject name
	config_load
	IFS= read -r -d ';' target || exit 1
	name=$(mktemp -p "$BOX_RUN" ask.XXXXXX)
	exec {subject}<"$name"
	rm -f -- "$name"
	subject=/dev/fd/$subject
	question_begin
	base64 -d >"$subject" 2>/dev/null || (($(stat -L -c %s "$subject") > ASK_TEXT_BYTES)) ||
		question_refuse "aibox: what box '$BOX' asked for did not arrive whole."
	if [[ $target == u ]]; then ask_open "$subject" "$1"; else ask_copy "$subject"; fi
}

# ask_copy FILE
ask_copy() {
	local size tool=()
	size=$(stat -L -c %s "$1")
	[[ ${CONFIG[clipboard]} == true ]] || question_refuse "aibox: the clipboard is off: $(box_command config set clipboard true)"
	((size <= ASK_TEXT_BYTES)) || question_refuse 'aibox: a text to copy holds at most 1 MiB. Have it saved in the share.'
	# With an ESC in it, a paste could end early and have its rest taken as typed keys.
	if grep -qaP '[\x00-\x08\x0b\x0c\x0e-\x1f\x7f]|\r.|\xc2[\x80-\x9f]' -- "$1"; then
		question_refuse "aibox: the text that box '$BOX' wants copied has control characters, so it is not copied."
	fi
	question_say "Box '$BOX' asks to put this text on your clipboard ($(counted "$size" byte)):" ''
	question_show_file "$1"
	question_agree 'copies it' cancels || return 0
	if [[ -n ${CALLER_ENV[DISPLAY]-} ]] && have xclip; then tool=(xclip -selection clipboard); fi
	if [[ -n ${CALLER_ENV[WAYLAND_DISPLAY]-} ]] && have wl-copy; then tool=(wl-copy --type text/plain); fi
	caller_export DISPLAY WAYLAND_DISPLAY XAUTHORITY
	if ((${#tool[@]} == 0)); then
		# With no desktop here, as over ssh, only the terminal can do it.
		printf '\e]52;c;%s\a' "$(base64 -w 0 -- "$1")"
	elif ! (close_inherited_descriptors && exec setsid "${tool[@]}") <"$1" &>/dev/null; then
		question_refuse '' "aibox: ${tool[0]} could not reach your clipboard."
	fi
}

# ask_local_port VARIABLE URL: the port of localhost that the page is on, or that a login will send the browser back
# to; or nothing.
ask_local_port() {
	local url=${2,,}
	url=${url//%3a/:}
	url=${url//%2f//}
	printf -v "$1" ''
	if [[ $url =~ (^|[?\&](redirect_ur[il]|redirect|callback|callback_url)=)https?://$ASK_LOOPBACK:([1-9][0-9]{0,4})([/?\&#]|$) ]]; then
		printf -v "$1" '%s' "${BASH_REMATCH[4]}"
	fi
}

# ask_forward PORT SESSION: for as long as that session lasts. Without it the browser would reach whatever else has the
# port on the host.
ask_forward() {
	local line
	line=$(local_forward "$1" "$1")
	# A browser tries ::1 for "localhost" too, and the link listens only on 127.0.0.1.
	if (($1 <= 65535)) && ! is_console_port "$1" && ! grep -qsE "^ *[0-9]+: 0{25}[01]0{6}:$(printf %04X "$1") [0:]+ 0A" /proc/net/tcp6; then
		if forward_is_active "$line"; then return 0; fi
		printf '%s\n' "$line" >>"$BOX_RUN/sessions/$2.forwards"
		attempt _ forwards_sync 2>/dev/null
		if forward_is_active "$line"; then return 0; fi
		sed -i '$d' -- "$BOX_RUN/sessions/$2.forwards"
	fi
	question_refuse '' "aibox: port $1 is taken on this computer, so the page is not opened."
}

# is_odd_local_site SITE: another spelling of this computer than ASK_LOOPBACK with a port, or a number that could be one.
is_odd_local_site() {
	local site=${1,,} name
	name=${site%%:*}
	if [[ $site =~ ^$ASK_LOOPBACK:[1-9] || $name =~ ^([1-9][0-9]{0,2})(\.(0|[1-9][0-9]{0,2})){3}$ && $name != 127.* ]]; then return 1; fi
	[[ $name =~ (^|\.)(localhost|[0-9]+|0x[0-9a-f]*)\.*$ ]]
}

# ask_open FILE SESSION
ask_open() {
	local url site port opener
	url=$(head -c $((ASK_URL_BYTES + 1)) -- "$1" | tr -c '!-~' ' ')
	# The site has to be what it seems: "https://bank.example@evil.example" is not.
	[[ ${#url} -le $ASK_URL_BYTES && $url != *[\ \\]* && $url =~ ^https?://([A-Za-z0-9.-]+(:[0-9]{1,5})?)([/?#]|$) ]] ||
		question_refuse "aibox: box '$BOX' asked to open something that is no plain http or https address."
	site=${BASH_REMATCH[1]}
	if is_odd_local_site "$site"; then
		question_refuse "aibox: $site may be this computer. Only localhost:PORT and 127.0.0.1:PORT can be led to the box."
	fi
	ask_local_port port "$url"
	question_say "Box '$BOX' asks to open this page in your browser:" '' "$url" '' "The site is $site."
	[[ -z $port ]] || question_say "Port $port of this computer will lead to the box until this session ends."
	question_agree 'opens it' cancels || return 0
	[[ -z $port ]] || ask_forward "$port" "$2"
	browser_find opener || question_refuse '' 'aibox: no browser was found. Open the address above in one.'
	(close_inherited_descriptors && as_caller /usr/bin/setsid --fork "$opener" "$url") </dev/null &>/dev/null
}
