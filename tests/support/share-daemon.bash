# shellcheck shell=bash
# A box with no VM whose share is served by the real virtiofsd, with helpers/share-client as its guest's kernel.
# AIBOX_TEST_VIRTIOFSD names another daemon than the host's.

given_chosen_daemon() {
	[[ -n ${AIBOX_TEST_VIRTIOFSD-} ]] || return 0
	mkdir -p "$HOME/.config/qemu/vhost-user"
	jq -n --arg binary "$AIBOX_TEST_VIRTIOFSD" '{type: "fs", $binary}' >"$HOME/.config/qemu/vhost-user/50.json"
}

# Starts the daemon of box 'default' as a boot would. Sets BOX_RUN and GUEST, the folder of the client's two pipes.
# shellcheck disable=SC2034 # Read by the tests.
given_served_share() {
	given_chosen_daemon
	BOX_RUN=$(in_library 'settings/read share/hide share/journal share/mounts' 'config_load; mounts_load
		mkdir -p "$BOX_RUN/guest" "$BOX_DATA"; mounts_save; journal_begin; hide_write_list; echo "$BOX_RUN"')
	export GUEST=$BOX_RUN/client
	rm -rf "$GUEST" "$BOX_RUN/fs"
	mkdir "$GUEST"
	mkfifo "$GUEST"/{in,out}
	in_library vm/virtiofs 'virtiofs_serve "$BOX_RUN" "$BOX_DATA/journal"' >"$GUEST/daemon.log" 2>&1 3>&- &
	SHARE_DAEMON=$!
	"$AIBOX_ROOT/build/bin/aibox-share-client" "$BOX_RUN/fs/sock" <>"$GUEST/in" 1<>"$GUEST/out" 3>&- &
	SHARE_CLIENT=$!
	guest look .
}

# The daemon ends when its client does.
end_served_share() {
	[[ -n ${SHARE_CLIENT-} ]] || return 0
	kill "$SHARE_CLIENT"
	wait "$SHARE_CLIENT" "$SHARE_DAEMON" || true
	SHARE_CLIENT=
}

# guest_answer ACTION OPERAND...: prints the client's line, with its operands as they are.
guest_answer() {
	local IFS=$'\t' answer
	printf '%s\n' "$*" >"$GUEST/in"
	IFS= read -r -t 10 answer <"$GUEST/out" || return
	printf '%s\n' "$answer"
}

# guest_tries ACTION PATH [PATH|TEXT]: the same with paths from the share.
guest_tries() {
	local first=mounts/0/$2 second=${3-}
	[[ $2 != held* && $1 != symlink ]] || first=$2
	if [[ $1 == @(link|symlink|rename|exchange|copy) && $second != held* ]]; then second=mounts/0/$second; fi
	guest_answer "$1" "$first" "$second"
}

# guest ACTION PATH [PATH|TEXT]: it must succeed. A guest's kernel looks a name up before it moves or deletes it.
guest() {
	local answer
	if [[ $1 == @(rename|exchange|unlink|rmdir) ]]; then guest_tries look "$2" >/dev/null; fi
	answer=$(guest_tries "$@") || return
	[[ $answer == ok* ]] || { echo "the guest's '$*' got $answer" >&2 && return 1; }
}

# File times tick every few milliseconds, and the journal tells two writers apart by them.
a_moment() {
	sleep 0.02
}

export -f guest guest_tries guest_answer a_moment
