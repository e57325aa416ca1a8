# The libvirt domain of a box, made afresh at each start. It has no network card.

use settings/read runtime/markers vm/disk-record vm/qemu-access vm/virtiofs

xml_text() {
	local text=${1//&/&amp;}
	text=${text//</&lt;}
	text=${text//>/&gt;}
	text=${text//\"/&quot;}
	printf '%s' "${text//\'/&apos;}"
}

# domain_backing FILE...: a guest that took QEMU over could forge a layer's qcow2 header to name any file of the host as
# its backing file. So the domain states each file and format, and libvirt reads no header.
domain_backing() {
	if (($# == 0)); then
		echo '<backingStore/>'
		return
	fi
	echo "<backingStore type='file'><format type='qcow2'/><source file='$(xml_text "$1")'/>"
	domain_backing "${@:2}"
	echo '</backingStore>'
}

# domain_disk DEVICE FILE [BACKING FILE...]
domain_disk() {
	local access=''
	if [[ $1 == vda ]] && marker_is_set locked; then access='<readonly/>'; fi
	cat <<-END
		<disk type='file' device='disk'>
		<driver name='qemu' type='qcow2' discard='unmap' detect_zeroes='unmap'/>
		<source file='$(xml_text "$2")'/>
		$(domain_backing "${@:3}")
		<target dev='$1' bus='virtio'/>$access
		</disk>
	END
}

domain_cpu() {
	if [[ $1 == kvm ]]; then
		echo "<cpu mode='host-passthrough'/>"
	else
		# QEMU's default model lacks instructions that the harnesses use. Five-level paging only slows emulation.
		echo "<cpu mode='maximum'><feature policy='disable' name='la57'/></cpu>"
	fi
}

kernel_arguments() {
	printf 'root=/dev/vda rootfstype=ext4 '
	if marker_is_set locked; then
		# Lockdown closes kprobes, ftrace, perf and the kernel's memory, to root as well.
		printf 'ro lockdown=confidentiality debugfs=off'
	else
		# The root's inode tables are never zeroed: the disk reads as zeros already.
		printf 'rw rootflags=discard,noinit_itable'
	fi
	printf ' console=ttyS0 quiet cryptomgr.notests'
	if [[ $1 == kvm ]]; then return 0; fi
	# An emulated CPU does not speculate, and its timers are too uneven for the kernel's checks.
	printf ' mitigations=off no_timer_check tsc=reliable nowatchdog'
	# Without "bpf", for which systemd would have the kernel parse all its types: over a second when emulated.
	printf ' lsm=landlock,lockdown,yama,integrity,apparmor'
}

# domain_write kvm|emulation: the domain, and the files that its QEMU may see. Needs config_load.
domain_write() {
	local chain
	disk_chain chain
	domain_xml "$1" "${chain[@]}" >"$BOX_RUN/domain.xml"
	sandbox_qemu_files "$1" "${chain[@]}" >"$BOX_RUN/qemu.files"
}

# domain_xml kvm|emulation LAYER... IMAGE
domain_xml() {
	local type=qemu boot
	if [[ $1 == kvm ]]; then type=kvm; fi
	boot=$(xml_text "$BOX_DATA/boot")
	cat <<-END
		<domain type='$type' xmlns:qemu='http://libvirt.org/schemas/domain/qemu/1.0'>
		<name>aibox-$BOX</name>
		<memory unit='bytes'>${CONFIG[memory]}</memory>
		<memoryBacking><source type='memfd'/><access mode='shared'/></memoryBacking>
		<vcpu>${CONFIG[cpus]}</vcpu>
		<os>
		<type arch='x86_64' machine='pc'>hvm</type>
		<kernel>$boot/vmlinuz</kernel>
		<initrd>$boot/initrd</initrd>
		<cmdline>$(kernel_arguments "$1") init=/usr/sbin/aibox-init systemd.unit=multi-user.target</cmdline>
		</os>
		<features><acpi/><apic/><vmport state='off'/><smm state='off'/></features>
		<clock offset='utc'><timer name='hpet' present='no'/></clock>
		$(domain_cpu "$1")
		<pm><suspend-to-mem enabled='no'/><suspend-to-disk enabled='no'/></pm>
		<devices>
		<emulator>$(xml_text "$AIBOX_ROOT/services/host/qemu")</emulator>
		$(domain_disk vda "${@:2}")
		$(domain_disk vdb "$BOX_DATA/state.qcow2")
		<disk type='file' device='disk'>
		<driver name='qemu' type='raw'/><source file='$boot/modules.img'/><target dev='vdc' bus='virtio'/><readonly/>
		</disk>
		<filesystem type='mount'>
		<driver type='virtiofs' queue='1024'/><source socket='$(virtiofs_socket)'/><target dir='aibox'/>
		</filesystem>
		<serial type='file'><source path='$BOX_RUN/console' append='on'/></serial>
		<controller type='virtio-serial' ports='2'/>
		<channel type='unix'><source mode='bind' path='$BOX_RUN/link.sock'/><target type='virtio' name='aibox.link'/></channel>
		<controller type='usb' model='none'/>
		<memballoon model='virtio' freePageReporting='on'/>
		</devices>
		<qemu:commandline><qemu:env name='AIBOX_RUN' value='$BOX_RUN'/></qemu:commandline>
		</domain>
	END
}
