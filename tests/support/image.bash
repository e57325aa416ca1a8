# shellcheck shell=bash
# An image for tests that boot nothing: a real, empty disk, and boot files with true sums.

source "${BASH_SOURCE[0]%/*}/common.bash"

# given_empty_image [ID]: sets IMAGE to its folder.
given_empty_image() {
	local file sums
	IMAGE=$HOME/.local/share/aibox/images/${1:-debian-13-20260101-000000}
	mkdir -p "$IMAGE/boot"
	qemu-img create -q -f qcow2 "$IMAGE/disk.qcow2" 4G
	for file in vmlinuz initrd modules.img; do echo "not a real $file" >"$IMAGE/boot/$file"; done
	sums=$(cd "$IMAGE/boot" && sha256sum -- * | awk '{ printf "%s\"%s\":\"%s\"", (NR > 1 ? "," : ""), $2, $1 }')
	cat >"$IMAGE/manifest.json" <<-END
		{"version": 1, "distro": "debian-13", "harnesses": [], "mirrors": {"apt": [], "npm": []},
		 "boot": {"release": "6.12", "package_version": "6.12-1", "sha256": {$sums}}}
	END
}
