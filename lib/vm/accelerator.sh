# KVM or emulation, decided anew at each start.

use settings/read runtime/supervisors

# kvm_opens DEVICE: where the VM will run.
kvm_opens() {
	if units_will_run_box; then succeeds_in_unit "test -r $1 && test -w $1"; else [[ -r $1 && -w $1 ]]; fi
}

# kvm_refusal DEVICE: why it does not open, with the fix. Joining a group changes no process that already runs.
kvm_refusal() {
	local group user
	group=$(stat -Lc %G -- "$1") user=$(id -un)
	if [[ " $(id -Gn -- "$user") " != *" $group "* ]]; then
		echo "you may not use $1; join its group, then restart the computer: sudo usermod -aG $group $(quoted "$user")"
	elif [[ $(stat -Lc %A -- "$1") != ????rw* ]]; then
		echo "the group of $1 may not use it; allow that: sudo chmod g+rw $1"
	elif units_will_run_box || [[ $(</proc/self/cgroup) == */user@*.service/* ]]; then
		echo "your systemd user manager, which runs the box, started before you joined the group $group;" \
			"restart the computer, or end your desktop and user services with: sudo systemctl restart user@$EUID"
	else
		echo "this session started before you joined the group $group; log in again"
	fi
}

# kvm_obstacle DEVICE CPUINFO: prints why KVM cannot be used, with the fix; nothing if it can. The CPU's flags are
# checked too, since inside some VMs the device opens, and then every guest hangs.
kvm_obstacle() {
	if ! grep -qE '^flags.* (vmx|svm)( |$)' "$2"; then
		echo "this CPU offers no virtualisation; turn on VT-x or AMD-V in the firmware, or nested virtualisation if this is a VM"
	elif [[ ! -e $1 ]]; then
		echo "there is no $1; load KVM: sudo modprobe -a kvm_intel kvm_amd"
	elif ! kvm_opens "$1"; then
		kvm_refusal "$1"
	fi
}

# accelerator_choose [DEVICE CPUINFO]: sets ACCELERATOR to kvm or emulation, and ACCELERATOR_NOTICE.
# shellcheck disable=SC2034 # Read by the callers.
accelerator_choose() {
	local obstacle="the setting 'accelerator' asks for it"
	[[ ${CONFIG[accelerator]} == emulation ]] || obstacle=$(kvm_obstacle "${1:-/dev/kvm}" "${2:-/proc/cpuinfo}")
	if [[ -z $obstacle ]]; then
		ACCELERATOR=kvm ACCELERATOR_NOTICE=
	elif [[ ${CONFIG[accelerator]} == kvm ]]; then
		die "the setting 'accelerator' asks for KVM, but $obstacle" "or allow emulation: $(box_command config set accelerator auto)"
	else
		ACCELERATOR=emulation ACCELERATOR_NOTICE="Using emulation, which is many times slower than KVM: $obstacle"
	fi
}
