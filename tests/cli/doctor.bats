#!/usr/bin/env bats
# Doctor's checks of the host. Each fault is staged for doctor alone: in a namespace or in its limits.
# shellcheck disable=SC2154,SC2034,SC2030,SC2031 # bats sets stderr; examine reads DOCTOR; each test has its own HOME.

load ../support/common
load ../support/doctor

setup() { given_home; }
teardown() { remove_home; }

# on_host_where SCRIPT: doctor runs as the user, in namespaces whose root has run that script.
on_host_where() {
	DOCTOR=(unshare --map-root-user --mount sh -ec "$1"'
		exec unshare --map-user="$0" --map-group="$0" "$@"' "$EUID")
}

# given_program NAME SCRIPT: stands in for the system's.
given_program() {
	mkdir -p "$HOME/bin"
	printf '#!/bin/sh\n%s\n' "$2" >"$HOME/bin/$1"
	chmod +x "$HOME/bin/$1"
	DOCTOR=("$AIBOX_ROOT/tests/support/with-programs" "$HOME/bin" "${DOCTOR[@]}")
}

@test "with no box the host is checked, nothing else is claimed, and nothing is made" {
	local sound=(packages helpers namespaces apparmor landlock virtiofsd httpd private settings)
	examine 0 "${sound[@]}" share network keys processes
	equals "$(lines_with held)" "${sound[*]}"
	equals "$(jq -c '[.box, .held, .failed, (.checks[-1] | keys_unsorted)]' <<<"$REPORT")" '[null,9,0,["group","name","result","detail","fix"]]'
	line_says canary unavailable 'there is no box yet' 'aibox setup'
	equals "$(find "$HOME" "$XDG_RUNTIME_DIR" -mindepth 1)" ''
}

@test "a stopped box is not started, and the text gives each result and the fix" {
	(umask 077 && given_box_config work)
	run -0 --separate-stderr aibox -b work doctor settings canary setuid
	equals "$stderr" ''
	equals "$output" "host
  settings     passed: the settings have no fault

share
  canary       not available here: box 'work' is not running
               fix: aibox -b work start
  setuid       not available here: box 'work' is not running

1 passed, 0 failed, 2 not available here"
}

@test "an unknown check, option or box is refused" {
	run -2 aibox doctor canery
	contains "$output" "did you mean 'canary'?"
	run -2 aibox doctor 'kvm namespaces'
	run -2 aibox doctor --fix
	run -1 aibox -b absent doctor
	contains "$output" "there is no box 'absent'"
}

@test "a check that breaks off counts as failed, and the rest still run" {
	given_program stat 'exit 3'
	examine 1 space settings
	line_says space failed 'the check broke off'
	line_says settings held
}

@test "a missing package and unbuilt helpers are named" {
	mkdir copy
	cp -R "$AIBOX_ROOT"/{aibox,lib,helpers,services,Makefile} copy/
	given_box_config work
	on_host_where 'mount -t tmpfs tmpfs /usr/share/keyrings'
	DOCTOR_ROOT=$HOME/copy examine 1 packages helpers landlock settings
	line_says packages failed 'missing: debian-archive-keyring' 'aibox setup packages'
	line_says helpers failed 'aibox setup helpers'
	equals "$(lines_with unavailable)" 'landlock settings'
}

@test "KVM is held only with the CPU's flag and a device, and is never a failure" {
	echo 'flags : fpu vmx' >cpuinfo
	local host='mount --bind cpuinfo /proc/cpuinfo; mkdir -p dev; touch dev/null; mount --bind /dev/null dev/null
		ln -sfn /proc/self/fd dev/fd; mount --rbind dev /dev'
	on_host_where "$host"
	examine 0 kvm
	line_says kvm unavailable 'there is no /dev/kvm' 'sudo modprobe'
	touch dev/kvm
	examine 0 kvm
	line_says kvm held
}

@test "forbidden namespaces fail in the kernel's words, in setup too" {
	on_host_where 'echo 0 >/proc/sys/user/max_net_namespaces'
	examine 1 namespaces apparmor
	line_says namespaces failed 'No space left on device' 'sysctl user.max_'
	run -1 "${DOCTOR[@]}" bash -c "$(declare -f in_library); in_library install/packages.step packages_check"
	contains "$output" 'No space left on device'
}

@test "AppArmor's restriction fails without our profile, even where namespaces work, and an enforcing SELinux is named" {
	mkdir -p kernel/random fs/selinux
	cp /proc/sys/kernel/overflow[ug]id kernel/
	cp /proc/sys/kernel/random/boot_id kernel/random/
	echo 1 | tee kernel/apparmor_restrict_unprivileged_userns >fs/selinux/enforce
	on_host_where 'mount --bind kernel /proc/sys/kernel; mount --bind fs /sys/fs'
	examine 1 namespaces apparmor selinux
	line_says namespaces held
	line_says apparmor failed 'has no profile' 'aibox setup packages'
	line_says selinux unavailable ausearch

	cp -r /etc etc 2>/dev/null || true
	mkdir -p etc/apparmor.d
	touch etc/apparmor.d/aibox
	on_host_where 'mount --bind kernel /proc/sys/kernel; mount --bind etc /etc'
	examine 0 apparmor
	line_says apparmor held 'lets aibox'

	given_program bwrap 'echo "bwrap: setting up uid map: Permission denied" >&2; exit 1'
	examine 1 namespaces apparmor
	line_says namespaces failed 'Permission denied' 'aibox setup packages'
	line_says apparmor failed 'aibox setup packages'
}

@test "where bwrap has a profile that restricts it, setup asks for an exception and says what that costs" {
	local host='APPARMOR_FOLDER=profiles APPARMOR_SWITCH=enabled'
	mkdir -p profiles/disable
	touch profiles/bwrap-userns-restrict
	echo Y >enabled
	run -1 in_library install/packages.step "$host; packages_step_done"
	run -1 in_library install/packages.step "$host; packages_step_run" </dev/null
	contains "$output" 'Every user and program on this computer can use them'
	contains "$output" services/host/allow-namespaces

	touch profiles/disable/bwrap-userns-restrict
	in_library install/packages.step "$host; packages_step_done"
}

@test "a profile that keeps libvirt from the launcher fails, and setup asks to mend it" {
	local host='APPARMOR_FOLDER=profiles APPARMOR_SWITCH=enabled'
	mkdir -p profiles/local
	touch profiles/usr.sbin.libvirtd
	echo Y >enabled
	run -1 in_library 'doctor/run doctor/host.doctor' "$host; doctor_list_checks; doctor_run text apparmor"
	contains "$output" "failed: AppArmor's profile for libvirt"
	run -1 in_library install/packages.step "$host; packages_step_done"
	run -1 in_library install/packages.step "$host; packages_step_run" </dev/null
	contains "$output" services/host/allow-launcher

	in_library vm/apparmor 'apparmor_launcher_rules "$AIBOX_ROOT/services/host/qemu"' >profiles/local/usr.sbin.libvirtd
	in_library 'doctor/run doctor/host.doctor' "$host; doctor_list_checks; doctor_run text apparmor"
	in_library install/packages.step "$host; packages_step_done"
}

@test "a Landlock that is missing is reported, and one that holds nothing back fails" {
	DOCTOR=(strace -f -o /dev/null -e trace=landlock_create_ruleset -e inject=landlock_create_ruleset:error=ENOSYS)
	examine 0 landlock
	line_says landlock unavailable 'no Landlock' lsm=
	DOCTOR=(strace -f -o /dev/null -e trace=landlock_restrict_self -e inject=landlock_restrict_self:retval=0)
	examine 1 landlock
	line_says landlock failed 'does not keep'
}

@test "a virtiofsd that cannot load, and a BusyBox without httpd or without CGI, fail" {
	given_program virtiofsd 'echo "error while loading shared libraries"; exit 127'
	mkdir -p .config/qemu/vhost-user
	jq -n --arg binary "$HOME/bin/virtiofsd" '{type: "fs", $binary}' >.config/qemu/vhost-user/50.json
	given_program busybox 'echo "httpd: applet not found" >&2; exit 127'
	examine 1 virtiofsd httpd
	line_says virtiofsd failed 'shared libraries'
	line_says httpd failed "package 'busybox'"
	given_program busybox 'printf "HTTP/1.1 403 Forbidden\r\n\r\n"'
	examine 1 httpd
}

@test "doctor's own server tells what it was asked for, in the words of BusyBox 1.38 too" {
	run -0 in_library doctor/fixtures 'BOX_RUN=$PWD FIXTURE_DIR=$PWD/doctor FIXTURE_TEXT=text
		mkdir -p doctor/site
		echo text >doctor/site/page
		trap "process_stop doctor/server" EXIT
		fixture_start_server
		fixture_require_server
		printf "127.0.0.1:40000: %s\n" "GET /fetched" "POST /posted" "exec:/other" >>doctor/requests
		for path in /page /fetched /posted /other; do ! fixture_was_asked "$path" || echo "$path"; done'
	equals "$output" $'/page\n/fetched\n/posted'
}

@test "few descriptors, little space and no range of user IDs are each named with the fix" {
	mkdir -p .local/share
	on_host_where 'ulimit -n 1024; mount -t tmpfs -o size=8m tmpfs .local/share; mount --bind /dev/null /etc/subuid'
	examine 1 id-range descriptors space
	line_says descriptors failed 'only 1024' limits.conf
	line_says space failed 'only 8.0M' 'aibox disk'
	line_says id-range unavailable /etc/subuid
}

@test "a folder that others can enter fails, and the printed command mends it" {
	HOME="$HOME/Ada's \"home\""
	(umask 022 && mkdir -p "$HOME/.local/share/aibox")
	examine 1 private
	line_says private failed "$HOME/.local/share/aibox"
	sh -c "$(jq -r '.checks[0].fix' <<<"$REPORT")"
	examine 0 private
}

@test "a folder on PATH that is relative, empty or in a share fails" {
	mkdir -p share/.venv/bin
	given_box_config default "share: $HOME/share"
	examine 0 path
	PATH=$HOME/share/.venv/bin:$PATH:node_modules/.bin: examine 1 path
	line_says path failed "PATH has $HOME/share/.venv/bin, node_modules/.bin, . fix"
}

@test "a fault in the settings is named with its line" {
	given_box_config default 'memroy: 4G'
	examine 1 settings
	line_says settings failed default.yaml:2 'aibox config check'
}

@test "an image whose disk was changed fails" {
	local data=$HOME/.local/share/aibox image=$HOME/.local/share/aibox/images/debian-13-1
	given_box_config default
	mkdir -p "$image" "$data/boxes/default"
	echo disk >"$image/disk.qcow2"
	sha256sum <"$image/disk.qcow2" | jq -R '{version: 1, disk: {sha256: .[:64]}}' >"$image/manifest.json"
	echo '{"version": 1, "active": "a", "layers": {"a": {"image": "debian-13-1"}}}' >"$data/boxes/default/disk.json"
	examine 0 image
	line_says image held
	echo more >>"$image/disk.qcow2"
	examine 1 image
	line_says image failed 'aibox setup image --rebuild'
}
