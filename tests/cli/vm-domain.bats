#!/usr/bin/env bats
# The choice between KVM and emulation, and the domain for each.

load ../support/image

setup() {
	given_home
	export XDG_DATA_HOME="$HOME/<it's> & \"odd\""
	given_box_config default 'memory: 1G' 'cpus: 1'
}

teardown() {
	remove_home
}

xpath() {
	xmllint --xpath "$1" "$HOME/domain.xml"
}

@test "both domains pass libvirt's schema, have no network card, and differ only in how they run" {
	in_library 'settings/read vm/domain vm/disk' 'config_load; mkdir -p "$IMAGES_DIR/image"; qemu-img create -q -f qcow2 "$IMAGES_DIR/image/disk.qcow2" 1G
		disk_start_from_image image; mkdir -p "$BOX_RUN"
		for way in emulation kvm; do domain_write $way; cp "$BOX_RUN/domain.xml" $way.xml; tr "\0" " " <"$BOX_RUN/qemu.files" >$way.files; done'
	mv kvm.xml domain.xml
	virt-xml-validate domain.xml domain
	virt-xml-validate emulation.xml domain

	equals "$(xpath 'concat(/domain/@type, " ", //cpu/@mode, " ", count(//interface), " ", //memory)')" 'kvm host-passthrough 0 1073741824'
	equals "$(xpath 'string(//kernel)')" "$XDG_DATA_HOME/aibox/boxes/default/boot/vmlinuz"
	lacks "$(xpath 'string(//cmdline)')" mitigations
	equals "$(xpath //devices)" "$(xmllint --xpath //devices emulation.xml)"
	equals "$(xmllint --xpath 'concat(/domain/@type, " ", //cpu/@mode)' emulation.xml)" 'qemu maximum'
	equals "$(<kvm.files)" "$(<emulation.files)--device /dev/kvm "
}

choose() {
	in_library 'settings/read vm/accelerator' 'config_load; accelerator_choose kvm cpuinfo; echo "$ACCELERATOR $ACCELERATOR_NOTICE"'
}

@test "KVM needs both the CPU's flag and a device that opens, and each lack names its fix" {
	touch kvm
	echo 'flags : fpu sse2' >cpuinfo
	contains "$(choose)" 'emulation Using emulation'
	echo 'flags : fpu svm sse2' >cpuinfo
	equals "$(choose)" 'kvm '
	chmod 0 kvm
	contains "$(choose)" 'sudo chmod g+rw kvm'
	rm -f kvm
	contains "$(choose)" modprobe
	aibox config set accelerator kvm
	run -1 choose
	contains "$output" 'config set accelerator auto'
}

@test "AppArmor is asked to allow the launcher only where libvirt has a profile, and its path stays text" {
	blocks() {
		in_library vm/apparmor 'APPARMOR_FOLDER=profiles APPARMOR_SWITCH=enabled; apparmor_blocks_launcher'
	}
	mkdir profiles bin
	printf '#!/bin/sh\necho "$@" >loaded\n' >bin/apparmor_parser
	chmod +x bin/apparmor_parser
	echo Y >enabled
	run -1 blocks
	touch profiles/usr.sbin.libvirtd
	blocks
	for _ in 1 2; do PATH=$HOME/bin:$PATH "$AIBOX_ROOT/services/host/allow-launcher" "$AIBOX_ROOT/services/host/qemu" profiles; done
	run -1 blocks
	equals "$(grep -c PUx profiles/local/usr.sbin.libvirtd)" 1
	contains "$(<loaded)" profiles/usr.sbin.libvirtd
	contains "$(in_library vm/apparmor 'apparmor_launcher_rules "$1"' $'/é "*\n/qemu')" '"/\xc3\xa9\x20\x22\x2a\x0a/qemu" PUx,'
}
