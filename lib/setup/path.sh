# shellcheck shell=bash
#: Put aibox on PATH

aibox_on_path() {
	[[ $(PATH=$CALLER_PATH type -P aibox) -ef $AIBOX_ROOT/aibox ]]
}

path_step_done() {
	aibox_on_path || [[ $HOME/.local/bin/aibox -ef $AIBOX_ROOT/aibox ]] || step_declined path
}

path_step_run() {
	local folder=$HOME/.local/bin
	local link=$folder/aibox
	! aibox_on_path || return 0
	if [[ -e $link && ! -L $link ]]; then
		warn "$link is another program, so it was left alone" "run this one as: $(quoted "$AIBOX_ROOT/aibox")"
		return
	fi
	step_confirm path "Link $link to this aibox?" || return 0
	(umask "$CALLER_UMASK" && mkdir -p -- "$folder")
	ln -sfn -- "$AIBOX_ROOT/aibox" "$link"
	# shellcheck disable=SC2016 # For the user's shell.
	aibox_on_path || note "  $folder is not first on your PATH. Add this to your shell's profile:" '  export PATH="$HOME/.local/bin:$PATH"'
}
