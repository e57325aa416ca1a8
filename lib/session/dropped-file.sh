# A file that is dropped on the terminal arrives as its path, pasted. So does text that the guest chose and the user
# copied, and nothing tells the two apart. The user is therefore always asked before the file is read.

use base/path-identity base/random share/mounts vm/link home/off-limits session/question

DROP_MIB=32
# For helpers/terminal/question.h.
DROP_LEAVE_KEYS=3
PASTE_BEGIN=$'\e[200~' PASTE_END=$'\e[201~'

# drop_read_path VARIABLE TEXT: terminals paste a path as it is, quoted for a shell, or as a file: URL.
drop_read_path() {
	local text=${2%[ $'\r\n']}
	if [[ $text == file:///* ]]; then
		text=${text#file://}
		text=${text//\\/\\\\}
		printf -v text '%b' "${text//%/\\x}"
	elif [[ ! -f $text ]]; then
		text=$(xargs printf '%s\n' <<<"$text" 2>/dev/null) || text=
	fi
	printf -v "$1" '%s' "$text"
}

# stdin is what was pasted, and descriptor 3 types into the session. Fails if that is no file to offer.
drop_offer() {
	local pasted text path obstacle size copy words
	IFS= read -rd '' pasted || true
	text=${pasted#"$PASTE_BEGIN"}
	drop_read_path path "${text%"$PASTE_END"}"
	[[ $path == /* && $path != *[[:cntrl:]]* && -f $path && -r $path ]] || exit 1
	if guest_path_of copy "$path" && [[ $copy == "$path" ]]; then exit 1; fi
	off_limits_find_obstacle obstacle "$path"
	size=$(stat -L -c %s -- "$path")
	((size <= DROP_MIB << 20)) || obstacle="it has more than $DROP_MIB MiB; put it in the share"
	question_begin
	if [[ -n $obstacle ]]; then
		(question_refuse "aibox: box '$BOX' gets only the name of $path, since $obstacle.")
		exit "$DROP_LEAVE_KEYS"
	fi
	question_say "Give box '$BOX' a copy of this file of yours ($(human_size "$size")B)?" '' "${RESOLVED[$path]}"
	question_agree 'hands it over' 'pastes only its name' || exit "$DROP_LEAVE_KEYS"
	copy=${path##*/}
	copy=/tmp/aibox-dropped/$(random_hex | cut -c 1-8)/${copy//[^A-Za-z0-9._-]/_}
	shell_words words install -D -m 600 /dev/stdin "$copy"
	head -c $((DROP_MIB << 20)) -- "${RESOLVED[$path]}" | link_run 300 "$words" &>/dev/null ||
		question_refuse '' "aibox: the box did not take the file. See: $(box_command status)"
	if [[ $pasted == "$PASTE_BEGIN"* ]]; then copy=$PASTE_BEGIN$copy$PASTE_END; fi
	printf '%s' "$copy" >&3
}
