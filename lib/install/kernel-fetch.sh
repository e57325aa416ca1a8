# Fetching Debian's newest kernel on the host, in a fresh root where apt checks the signatures.

use base/progress image/store install/image-build

KERNEL_FETCH_NEEDS_GIB=2

kernel_manifest() {
	cd "$1" || return
	sha256sum boot/* | jq -Rn --rawfile kernel kernel-version --arg architecture "$IMAGE_ARCHITECTURE" '
		($kernel | rtrimstr("\n") | split(" ")) as [$release, $version] | {
		version: 1, architecture: $architecture, boot: {release: $release, package_version: $version,
			sha256: ([inputs | {key: (.[66:] | ltrimstr("boot/")), value: .[:64]}] | from_entries)}}'
}

# kernel_fetch FOLDER: FOLDER is IMAGES_DIR/.kernel.PID, and exists only once it is whole. Needs config_load.
kernel_fetch() (
	local old out=$IMAGES_DIR/.partial
	image_build_begin "$KERNEL_FETCH_NEEDS_GIB"
	for old in "$IMAGES_DIR"/.kernel.*; do
		[[ -d /proc/${old##*.} ]] || rm -rf -- "$old"
	done
	run_logged 'Fetching the kernel' "$STATE_DIR/kernel.log" "$(box_command update kernel)" \
		image_run_recipe "$KERNEL_DISTRO" "$IMAGE_WORK" "$out" --kernel-only
	write_file "$out/manifest.json" kernel_manifest "$out"
	rm -- "$out"/{apt-mirrors,kernel-version}
	chmod 400 "$out"/boot/*
	mv -T -- "$out" "$1"
)
