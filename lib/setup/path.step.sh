#: Put aibox on PATH

use setup/steps

path_step_done() {
	aibox_on_path || [[ $HOME/.local/bin/aibox -ef $AIBOX_ROOT/aibox ]] || step_declined path
}

path_step_run() {
	local folder=$HOME/.local/bin
	local link=$folder/aibox
	if aibox_on_path; then
		note '  It is there already.'
		return
	fi
	if [[ -e $link && ! -L $link ]]; then
		warn "$link is another program, so it was left alone" "run this one as: $(quoted "$AIBOX_ROOT/aibox")"
		return
	fi
	step_confirm path 'Make the link ~/.local/bin/aibox?' || return 0
	(umask "$CALLER_UMASK" && mkdir -p -- "$folder")
	ln -sfn -- "$AIBOX_ROOT/aibox" "$link"
	# shellcheck disable=SC2016 # For the user's shell.
	aibox_on_path || note "  Your PATH does not lead there yet. Add this to your shell's profile:" '  export PATH="$HOME/.local/bin:$PATH"'
}
