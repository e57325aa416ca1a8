# shellcheck shell=bash
# A stopped box with real qcow2 files and a share, for the tests of snapshots and undo.

# given_stopped_box [CONFIG LINE...]: sets SHARE and BOX_DATA, and enters the share.
given_stopped_box() {
	SHARE=${SHARE:-"$HOME/the share's <&> é"}
	BOX_DATA=$HOME/.local/share/aibox/boxes/default
	mkdir -p "$SHARE" "$BOX_DATA" "$HOME/.local/share/aibox/images/debian-13-1"
	given_box_config default "share: \"$SHARE\"" "$@"
	qemu-img create -q -f qcow2 "$HOME/.local/share/aibox/images/debian-13-1/disk.qcow2" 4G
	qemu-img create -q -f qcow2 "$BOX_DATA/state.qcow2" 1M
	in_library 'settings/read vm/disk' 'CONFIG[disk]=$((4 << 30)); disk_start_from_image debian-13-1'
	printf '[user]\nname = Ada\nemail = ada@example.org\n' >"$HOME/.gitconfig"
	cd "$SHARE" || return
}

# Tests leave folders that their owner cannot enter, and bats has to remove them.
remove_stopped_box() {
	chmod -R u+rwX "$BATS_TEST_TMPDIR"
	remove_home
}

# given_repository FOLDER: with one commit, of a.txt and b.txt.
given_repository() {
	git init -q -b main --template= "$1"
	echo a >"$1/a.txt"
	echo b >"$1/b.txt"
	git -C "$1" add .
	git -C "$1" commit -qm first
}

# fingerprint [FOLDER]: every name, type, mode, time, link target and byte in it, whatever the modes.
fingerprint() {
	unshare --map-root-user bash -c 'cd "$1" && find . -printf "%p %y %m %T@ %l\n" | LC_ALL=C sort &&
		find . -type f -exec cksum {} + | LC_ALL=C sort' - "${1:-$SHARE}" | cat -v
}

# content [FOLDER]: the same without the times.
content() {
	fingerprint "$@" | sed -E 's/ -?[0-9]+\.[0-9]{10} / /'
}

active_layer() {
	printf '%s/layers/%s.qcow2' "$BOX_DATA" "$(jq -r .active "$BOX_DATA/disk.json")"
}

# write_disk BYTE [BLOCK], disk_holds BYTE [BLOCK]: what a guest would do to a megabyte of its disk.
write_disk() {
	qemu-io -f qcow2 -c "write -q -P $1 ${2:-0}M 1M" "$(active_layer)"
}

disk_holds() {
	qemu-io -r -f qcow2 -c "read -q -P $1 ${2:-0}M 1M" "$(active_layer)"
}

layer_count() {
	find "$BOX_DATA/layers" -type f | wc -l
}

# Every layer is sound, and no file is left that nothing refers to.
store_is_tidy() {
	local layer
	for layer in "$BOX_DATA"/layers/*; do qemu-img check -q -f qcow2 "$layer" || return; done
	equals "$(cd "$BOX_DATA/layers" && ls)" "$(jq -r '.layers | keys[] + ".qcow2"' "$BOX_DATA/disk.json" | sort)" &&
		equals "$(ls "$BOX_DATA/history/checkpoints")" "$(find "$BOX_DATA"/history/{snapshots,runs} -type f -exec cat {} + |
			jq -r '.before, .after, .folders[]?.checkpoint | strings' | sort)" &&
		equals "$(find "$SHARE" -maxdepth 1 -name '.aibox-restore-*')" ''
}

snapshot_names() {
	aibox snapshot list --json | jq -r 'map(.name) | join(" ")'
}

# agent_run FOLDER SCRIPT: a run whose agent is that script.
agent_run() {
	in_library 'settings/read history/runs' 'config_load; ASSUME_YES=${YES:-false}; runs_begin "$1" claude
		(cd "$1" && umask 022 && bash -ec "$2"); runs_end "$RUN_ID"' "$(realpath "$1")" "$2"
}
