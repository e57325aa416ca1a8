# Editing a config file by hand. The editor gets a draft, which is kept until it has been saved.

use settings/read share/user-env box/change-settings

config_run_editor() {
	local editor name
	caller_load_user_env
	editor=${USER_ENV[VISUAL]:-${USER_ENV[EDITOR]-}}
	for name in editor nano vim vi; do
		if [[ -z $editor ]] && caller_find_program _ "$name"; then editor=$name; fi
	done
	[[ -n $editor ]] || die "found no editor" "name one, for example: EDITOR=nano aibox config edit"
	# Through sh, as git does it, since the variable may hold arguments.
	as_caller /bin/sh -c "$editor \"\$1\"" "$editor" "$1"
}

# Changes whenever the file does, and is the same for every missing file.
config_fingerprint() {
	if [[ -e $1 ]]; then sha256sum <"$1"; else echo none; fi
}

# config_save_draft FILE DRAFT: DRAFT.base holds the fingerprint of the FILE that the draft began from.
config_save_draft() {
	if [[ $1 == "$GLOBAL_CONFIG" ]]; then config_load "$2" ''; else config_load "$GLOBAL_CONFIG" "$2"; fi
	if [[ $(config_fingerprint "$1") != "$(<"$2.base")" ]]; then
		die "$1 changed while you were editing it" "compare them: diff $(quoted "$1") $(quoted "$2")"
	fi
	config_replace "$1" existing cat -- "$2"
}

# Goes on with an unsaved draft. One whose file has changed since then is set aside instead.
config_open_draft() {
	local file=$1 draft=$2 base aside
	base=$(config_fingerprint "$file")
	if [[ -f $draft && -f $draft.base && $(<"$draft.base") == "$base" ]]; then
		note "Going on with your unsaved draft. To start afresh, delete $draft"
		return
	fi
	mkdir -p -- "${draft%/*}"
	if [[ -f $draft ]]; then
		aside=$(mktemp --suffix=.yaml -- "${draft%.yaml}.XXXXXX")
		mv -fT -- "$draft" "$aside"
		note "The settings changed after your last unsaved draft, which is now $aside"
	fi
	printf '%s\n' "$base" >"$draft.base"
	if [[ -e $file ]]; then cat -- "$file"; else echo 'version: 1'; fi >"$draft"
}

config_edit() {
	local file=$1 draft=$STATE_DIR/drafts/${1#"$CONFIG_DIR"/} status
	config_target "$file" >/dev/null
	lock "draft-${file##*/}" "an editor on $file"
	config_open_draft "$file" "$draft"
	while :; do
		# An editor that stays behind as a server must not keep the lock.
		if ! (unlock_all && config_run_editor "$draft"); then
			if cmp -s -- "$file" "$draft"; then rm -f -- "$draft" "$draft.base"; fi
			[[ -e $draft ]] || die "the editor failed, so nothing was changed"
			break
		fi
		attempt status config_locked config_save_draft "$file" "$draft"
		if ((status == 0)); then
			rm -f -- "$draft" "$draft.base"
			unlock "draft-${file##*/}"
			return
		fi
		if ! interactive || ! confirm "Edit it again?" yes; then break; fi
	done
	local again='aibox config edit --global'
	[[ $file == "$GLOBAL_CONFIG" ]] || again=$(box_command config edit)
	die "nothing was changed; what you typed is kept in $draft" "go on with it: $again"
}
