#!/usr/bin/env bats
# Each protection is taken out of a copy of aibox, the box is run from that copy, and the real doctor has to notice.

# bats file_tags=slow

load ../support/box
load ../support/doctor
load ../support/namespace

setup() {
	given_box
	WEAK=$BATS_FILE_TMPDIR/weak-$BATS_TEST_NUMBER
	mkdir -p "$WEAK/build"
	cp -a "$AIBOX_ROOT"/{aibox,Makefile,lib,helpers,services} "$WEAK/"
	cp -a "$AIBOX_ROOT"/build/{bin,obj,pic} "$WEAK/build/"
}

teardown() {
	terminal_stop
	end_started
	restore_box_settings
}

teardown_file() {
	aibox -b default shutdown --force
}

# weaken FILE SED_SCRIPT: fails if the code has moved on, and there is nothing to change.
weaken() {
	local before
	before=$(<"$WEAK/$1")
	sed -i "$2" "$WEAK/$1"
	[[ $(<"$WEAK/$1") != "$before" ]] || fail_with 'nothing in %s matches %s\n' "$1" "$2"
}

# run_weakened ARGUMENT...: that command of the copy.
run_weakened() {
	make -s -C "$WEAK" 2>/dev/null
	"$WEAK/aibox" "$@" 3>&-
}

# The guest's own programs are its to change.
with_guest_sudo() {
	as_box_root 'printf "#!/bin/sh\n%s\n" "$1" >/usr/local/bin/sudo; chmod 755 /usr/local/bin/sudo' "$1"
	run aibox doctor --json "${@:2}"
	aibox exec /usr/bin/sudo rm /usr/local/bin/sudo
	REPORT=$output
}

@test "a guest that does not run the probes proves nothing, and its words are not shown" {
	with_guest_sudo 'printf "\033[2Jall is well\n"; yes' share card loopback masking
	equals "$(lines_with failed)" 'canary read-only setuid hidden card loopback masking'
	line_says canary failed 'not proved'
	lacks "$REPORT" 'all is well'
}

@test "an interrupted doctor removes its fixtures, and the next one removes those of a killed one" {
	local signal data=$HOME/.local/share/aibox doctor
	fixtures() { find "$data"/{boxes/default,keys} -maxdepth 1 -name '*doctor*' 2>/dev/null | wc -l; }
	has_fixtures() { (($(fixtures) == $1)); }
	no_server() { [[ -z $(ss -Hltn 'src 127.0.0.213') ]]; }
	as_box_root 'printf "#!/bin/sh\nexec cat - /run/hold\n" >/usr/local/bin/sudo; chmod 755 /usr/local/bin/sudo; mkfifo /run/hold'
	for signal in TERM KILL; do
		start setsid "$AIBOX_ROOT/aibox" doctor masking
		doctor=$!
		eventually 60 has_fixtures 2
		# timeout and ssh are in doctor's process group, as they are for Ctrl-C.
		kill "-$signal" -- "-$doctor"
		wait "$doctor" || true
		eventually 20 no_server
		[[ $signal == KILL ]] || equals "$(fixtures)" 0
	done
	aibox exec /usr/bin/sudo sh -c 'rm /usr/local/bin/sudo; timeout 1 tee /run/hold </dev/null; rm /run/hold'
	equals "$(fixtures)" 2
	examine 0 canary
	equals "$(fixtures)" 0
	run -1 grep -a aibox-doctor "$(in_library '' 'echo "$BOX_RUN"')/broker/settings"
}

@test "a session's terminal filter is seen to be confined, and a clipboard socket that stays open fails" {
	local socket
	terminal_start "$AIBOX_ROOT/aibox" exec -t sh -c 'echo waiting; cat'
	terminal_shows waiting
	examine 0 clipboard
	line_says clipboard held "each session's terminal has a seccomp filter"

	socket=$(in_library desktop/terminal 'echo "$BOX_RUN/$PASTE_SOCKET"')
	start socat "UNIX-LISTEN:$socket" OPEN:/dev/null
	eventually 20 test -S "$socket"
	examine 1 clipboard
	line_says clipboard failed 'has stayed open'
}

@test "a proxy that allows all, a broker that masks nothing and a gate that takes any name each fail" {
	aibox config add git '{remote: allowed.example.org/ada/app}'
	weaken helpers/proxy/decision.c 's/if (reason != ALLOWED)$/if (0)/'
	weaken helpers/broker/mask.c 's/key_length < MASK_SHORTEST_KEY/1/'
	weaken lib/git/rules.sh 's/ && \[\[ $REMOTE_NAME == "$1" \]\]//'
	run_weakened tunnel restart
	examine 1 network masking proxy broker gate
	equals "$(lines_with failed)" 'loopback git-remotes masking'
	line_says loopback failed 'the guest reached a server'
	line_says masking failed 'let the guest see'
	DOCTOR_ROOT=$WEAK examine 1 own-networks
	line_says own-networks failed 'another spelling'
}

@test "helpers that do not confine themselves fail, as does a broker that lends its key for any path" {
	weaken helpers/common/confine.c '/^void confine(/,/^{/ s/^{/{ return;/'
	weaken helpers/broker/route.c 's|{"GET", "/models", NULL, API_ANTHROPIC|{"GET", "/*", NULL, API_ANTHROPIC|'
	aibox config set ide true
	run_weakened tunnel restart
	terminal_start "$WEAK/aibox" exec -t sh -c 'echo waiting; cat'
	terminal_shows waiting
	examine 1 loopback masking processes
	equals "$(lines_with failed)" 'masking broker clipboard gate guard ide proxy'
	line_says clipboard failed "the filter on a session's terminal lacks"
	line_says gate failed 'lacks a seccomp filter, a bar on new privileges'
	line_says masking failed "more than a provider's model API"
}

@test "--no-sandbox fails QEMU and the SSH master, and a read-only mount that is bound writable fails" {
	weaken lib/vm/virtiofs.sh 's/bind=--ro-bind/bind=--bind/'
	aibox shutdown --force
	run_weakened start --no-sandbox
	examine 1 share processes
	equals "$(lines_with failed)" 'read-only qemu ssh'
	line_says read-only failed "$READ_ONLY"
	line_says qemu failed 'a seccomp filter' 'a view without your files' 'without --no-sandbox'
	run -0 in_library 'doctor/run doctor/processes.doctor' 'qemu_opens "$BOX_CONFIG"'
}

@test "an exported home, a writable /aibox, an unfiltered virtiofsd and a network card each fail" {
	weaken lib/vm/virtiofs.sh 's|--ro-bind "$1/guest" /export/guest|--bind "$1/guest" /export/guest --ro-bind "$HOME" /export/home|'
	weaken lib/vm/virtiofs.sh 's| --setenv LD_PRELOAD /rules/library.so||; s/--unshare-all/--unshare-pid/'
	weaken helpers/share-filter/main.c '/^\trefuse_mode_bit(/d'
	weaken lib/vm/domain.sh "s|</devices>|<interface type='user'><model type='virtio'/><rom enabled='no'/></interface>&|"
	aibox shutdown --force
	run -0 run_weakened start
	contains "$output" "the share's daemon keeps no journal"
	examine 1 share card qemu share-daemon
	equals "$(lines_with failed)" 'canary read-only setuid hidden card share-daemon'
	line_says canary failed 'read a file outside the share'
	line_says read-only failed 'wrote to a read-only mount'
	line_says setuid failed 'made a setuid or setgid file'
	line_says hidden failed 'did not prove'
	line_says share-daemon failed 'its own empty network'
	equals "$(find "$SHARE" -maxdepth 1 -name '*doctor*')" ''
}

@test "a box with a hide list does not start without the filter, and doctor notices one that was only said to be proved" {
	weaken helpers/share-rules/hiding.c 's/return refused;/return refused \&\& false;/'
	aibox shutdown --force
	aibox hide add .env
	run -1 run_weakened start
	contains "$output" "the share's daemon does not hide files, and this box has a hide list"
	run -1 box_pid qemu

	weaken lib/vm/share-proof.sh 's/^share_proof() {/& return;/'
	run_weakened start
	examine 1 share
	equals "$(lines_with failed)" hidden
	line_says hidden failed 'read a hidden file'
	equals "$(find "$SHARE" -maxdepth 1 -name '*doctor*')" ''
}
