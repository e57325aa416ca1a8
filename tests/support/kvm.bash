# shellcheck shell=bash
# Ada, the user of the host in tests/kvm. Here "aibox" is her command on that host, so the other supports work on her box.
# The files of tests/kvm tell one story: each needs what the first has set up.

source "${BASH_SOURCE[0]%/*}/box.bash"
source "${BASH_SOURCE[0]%/*}/doctor.bash"
source "${BASH_SOURCE[0]%/*}/kvm-machine.bash"

ADA_PASSWORD='analytical engine'
ADA_MANAGER=user@1500.service
# Where her commands run.
FOLDER=/home/ada
# shellcheck disable=SC2034 # Read by examine.
DOCTOR=(as_ada '"$@"') DOCTOR_ROOT=/home/ada/aibox

# ada_command SCRIPT [ARGUMENT...]: the line that runs it in a login shell of hers.
ada_command() {
	printf '%q ' env -C "$FOLDER" LANG=C.UTF-8 bash -lc "set -e; $1" bash "${@:2}"
}

# as_ada SCRIPT [ARGUMENT...]
as_ada() {
	machine_ssh ada@host "$(ada_command "$@")"
}

aibox() {
	as_ada 'exec aibox "$@"' "$@"
}

# ada_types SCRIPT [ARGUMENT...]: in a terminal, for terminal_shows and terminal_type.
ada_types() {
	terminal_start ssh -F "$MACHINE/ssh.conf" -t ada@host "$(ada_command "$@")"
}

# answer QUESTION TEXT: waits for the question in the terminal. A command that has ended will ask no more.
answer() {
	eventually "$PATIENCE" terminal_has_or_ended "$1" || true
	terminal_shows "$1" 0 && terminal_type "$2"
}

terminal_has_or_ended() {
	terminal_has "$1" || terminal_has 'ended with ' || { sleep 1 && false; }
}

terminal_ends_well() {
	eventually "$PATIENCE" terminal_has_or_ended 'ended with ' || true
	terminal_shows 'ended with 0' 0
}

# answer_sudo NUMBER: gives the password at the terminal's NUMBERth prompt for it.
answer_sudo() {
	eventually 120 sudo_has_asked "$1" || fail_with 'sudo did not ask:\n%s\n' "$(terminal capture-pane -pJ -S -500)" || return
	terminal_type "$ADA_PASSWORD"
}

sudo_has_asked() {
	(($(terminal capture-pane -pJ -S -500 | grep -c 'password for ada') >= $1))
}

log_in() {
	machine_connect ada
}

# A login at the machine itself, for which logind gives her an ACL on /dev/kvm.
sit_down() {
	as_host_root 'mkdir -p /run/systemd/system/getty@tty1.service.d
		printf "%s\n" [Service] ExecStart= "ExecStart=/sbin/agetty --autologin ada %I linux" >/run/systemd/system/getty@tty1.service.d/ada.conf
		systemctl daemon-reload && systemctl restart getty@tty1'
	eventually 120 has_kvm_acl
}

has_kvm_acl() {
	[[ $(as_host_root 'getfacl -p /dev/kvm') == *user:ada:rw-* ]]
}

# Ends each session of hers. Without lingering, her user manager then stops too.
log_out() {
	machine_disconnect ada
	as_host_root 'rm -rf /run/systemd/system/getty@tty1.service.d
		systemctl daemon-reload && systemctl restart getty@tty1
		for _ in {1..900}; do
			loginctl list-sessions --json=short | jq -e "any(.user == \"ada\" and .class == \"user\") | not" >/dev/null &&
				[[ -e /var/lib/systemd/linger/ada || $(systemctl is-active "$1") =~ ^(inactive|failed)$ ]] && exit
			sleep 1
		done
		loginctl user-status ada --no-pager; exit 1' "$ADA_MANAGER"
}

# given_groups GROUP,...: a fresh login over SSH with those groups, and a user manager that has them too.
given_groups() {
	as_host_root 'usermod --groups "$1" ada; loginctl disable-linger ada' "$1"
	log_out
	log_in
}

# box_runs_under kvm|qemu: asks the guest, and the host's kernel.
box_runs_under() {
	local vcpus
	equals "$(aibox exec systemd-detect-virt --vm)" "$1" || return
	vcpus=$(kvm_vcpus)
	if [[ $1 == kvm ]]; then equals "$vcpus" "$(aibox exec nproc)"; else equals "$vcpus" 0; fi
}

# How many of KVM's virtual CPUs are open on the host.
kvm_vcpus() {
	as_host_root 'find /proc/[0-9]*/fd -lname "anon_inode:kvm-vcpu:*" 2>/dev/null | wc -l'
}

# The processes of boxes and tasks on the host, one a line.
box_processes() {
	as_host_root 'pgrep -a -u ada "qemu|libvirtd|virtiofsd|aibox-" || true'
}

# All that AppArmor has denied, over every boot, but for what forgive_denials has named.
apparmor_denials() {
	as_host_root 'touch forgiven; journalctl --quiet --no-pager -o cat _TRANSPORT=kernel _TRANSPORT=audit >kernel.log
		grep -F "apparmor=\"DENIED\"" kernel.log | grep -vxFf forgiven || true'
}

# forgive_denials TEXT: those so far that have the text, which a test has provoked. Fails if there is none.
forgive_denials() {
	local denials
	denials=$(apparmor_denials | grep -F "$1") && as_host_root 'cat >>forgiven' <<<"$denials"
}

# An earlier test may have stopped it.
given_ada_box() {
	aibox status --check || aibox start
}

# A mock model in Anthropic's place, until the test ends.
given_model_for_ada() {
	given_model anthropic
	STARTED+=("$MODEL_PID")
	machine_forward "127.0.0.1:$(<"$BATS_FILE_TMPDIR/model.port")"
}

# given_project NAME: a repository in the share, with one commit, in which her commands then run.
given_project() {
	FOLDER=/home/ada
	as_ada 'rm -rf "$1" && git init -q "$1" && cd "$1" && echo first >tracked && git add tracked && git commit -qm first' "work/$1"
	FOLDER=/home/ada/work/$1
}

setup() {
	given_home
	log_in
}

# Each test also proves that AppArmor has denied nothing so far.
teardown() {
	local denials
	terminal_stop
	end_started
	remove_home
	[[ -n ${BATS_TEST_COMPLETED-} ]] || as_host_root 'dmesg | tail -n 15
		tail -n 15 /home/ada/.local/state/aibox/{boxes/default/{vm,tunnel,console},libvirt/qemu/log/aibox-default}.log' || true
	denials=$(apparmor_denials) && equals "$denials" ''
}
