# shellcheck shell=bash
# KVM or emulation, decided anew at each start.

use box config

# kvm_obstacle DEVICE CPUINFO: prints why KVM cannot be used, with the fix; nothing if it can.
# The device alone proves nothing: inside some VMs it opens, and then every guest hangs.
kvm_obstacle() {
	if ! grep -qE '^flags.* (vmx|svm)( |$)' "$2"; then
		echo "this CPU offers no virtualisation; turn on VT-x or AMD-V in the firmware, or nested virtualisation if this is a VM"
	elif [[ ! -e $1 ]]; then
		echo "there is no $1; load KVM: sudo modprobe -a kvm_intel kvm_amd"
	elif [[ ! -r $1 || ! -w $1 ]]; then
		echo "you may not use $1; join its group, then log in again: sudo usermod -aG $(stat -Lc %G -- "$1") $(quoted "$(id -un)")"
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
