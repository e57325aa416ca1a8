# The file that an image is handed round in: a plain tar of five files, whose disk is a compressed qcow2.
# One that arrives is hostile. tar and qemu-img read it only in a sandbox, and tar never writes a file.

use base/confined image/download image/store

declare -ga ARCHIVE_FILES=(manifest.json "${BOOT_FILES[@]/#/boot/}" disk.qcow2)
declare -gA ARCHIVE_LIMITS=(
	['manifest.json']=$((64 << 10)) ['boot/vmlinuz']=$((128 << 20)) ['boot/initrd']=$((128 << 20))
	['boot/modules.img']=$((1 << 30)) ['disk.qcow2']=$((5 << 30))
)
# The smallest disk that a box may have.
IMAGE_DISK_BYTES=$((4 << 30))
ARCHIVE_STEP_SECONDS=1800

archive_refuse() {
	die "the image is refused: $1" "${2:-ask for one made with: aibox image export FILE}"
}

# manifest_checked: from stdin. On failure it prints the fault instead.
manifest_checked() {
	local result
	if result=$(jq --slurp --arg distros "${!DISTRO_SUITES[*]}" --arg architecture "$IMAGE_ARCHITECTURE" \
		-f "$AIBOX_ROOT/lib/image/manifest.jq" 2>&1); then
		printf '%s\n' "$result"
		return
	fi
	[[ $result == 'jq: error (at '*'): it'* ]] || result='): it is not JSON'
	printf '%s\n' "${result#*): }"
	return 1
}

# image_sums_match FOLDER
image_sums_match() {
	jq -r '"\(.disk.sha256)  disk.qcow2", (.boot.sha256 | to_entries[] | "\(.value)  boot/\(.key)")' "$1/manifest.json" |
		(cd "$1" && sha256sum --check --strict --status)
}

# manifest_take_disk FOLDER: for a disk that was written anew.
manifest_take_disk() {
	local sum
	sum=$(file_sum "$1/disk.qcow2")
	write_file "$1/manifest.json" jq --arg sum "$sum" '.disk.sha256 = $sum' "$1/manifest.json"
}

# qcow2_copy SOURCE TARGET [OPTION...]: a new qcow2 with the same sectors, and nothing else of the old one.
qcow2_copy() {
	: >"$2"
	confined --seconds "$ARCHIVE_STEP_SECONDS" --read "$1" /source --write "$2" /target -- \
		qemu-img convert -f qcow2 -O qcow2 "${@:3}" /source /target </dev/null 2>&1 | head -c 2000 | quote_guest
}

# header_field FILE OFFSET BYTES: in hexadecimal.
header_field() {
	od -An -v -tx1 -j "$2" -N "$3" -- "$1" 2>/dev/null | tr -d ' \n'
}

# Reads the header itself, since QEMU would open the files that it names. The layout is in QEMU's docs/interop/qcow2.
archive_check_disk() {
	local size features
	size=$(header_field "$1" 24 8) features=$(header_field "$1" 72 8) || true
	[[ $(header_field "$1" 0 8) == 514649fb00000003 && ${#features} == 16 ]] || archive_refuse 'its disk is not a qcow2 of version 3'
	[[ $(header_field "$1" 8 12) =~ ^0+$ ]] || archive_refuse 'its disk names a backing file'
	(((16#$features & 4) == 0)) || archive_refuse 'its disk names an external data file'
	[[ $(header_field "$1" 32 4) =~ ^0+$ ]] || archive_refuse 'its disk is encrypted'
	# 8 is the kind of compression.
	(((16#$features & ~8) == 0)) || archive_refuse 'its disk is marked as damaged, or uses an unknown feature'
	((16#$size > 0 && 16#$size <= IMAGE_DISK_BYTES)) || archive_refuse "its disk is empty, or larger than $(human_size "$IMAGE_DISK_BYTES")"
}

# archive_tar ARCHIVE ARGUMENT...: from stdin, where tar starts no decompressor.
archive_tar() {
	confined --seconds "$ARCHIVE_STEP_SECONDS" -- tar -f - "${@:2}" <"$1" 2>/dev/null
}

archive_check_listing() {
	local listing mode size name
	local -A seen=()
	listing=$(archive_tar "$1" --list --verbose --numeric-owner --absolute-names | head -c 4096) ||
		archive_refuse 'it is not a whole, uncompressed tar file of an image'
	while read -r mode _ size _ _ name; do
		[[ -n $mode ]] || continue
		[[ $mode == -* ]] || archive_refuse "it holds something that is not a plain file: ${name:0:80}"
		[[ -n $name && -n ${ARCHIVE_LIMITS[$name]-} ]] || archive_refuse "it holds an unknown file: ${name:0:80}"
		[[ -z ${seen[$name]-} ]] || archive_refuse "it holds $name twice"
		[[ $size =~ ^[1-9][0-9]{0,11}$ && $size -le ${ARCHIVE_LIMITS[$name]} ]] ||
			archive_refuse "its $name is empty, or larger than $(human_size "${ARCHIVE_LIMITS[$name]}")"
		seen[$name]=1
	done <<<"$listing"
	for name in "${ARCHIVE_FILES[@]}"; do
		[[ -n ${seen[$name]-} ]] || archive_refuse "it lacks $name"
	done
}

# archive_unpack ARCHIVE FOLDER: fills the empty FOLDER as an image's, or dies.
archive_unpack() {
	local name manifest
	archive_check_listing "$1"
	mkdir -- "$2/boot"
	for name in "${ARCHIVE_FILES[@]}"; do
		archive_tar "$1" --extract --to-stdout "$name" | head -c "${ARCHIVE_LIMITS[$name]}" >"$2/$name" ||
			die "cannot unpack $name of the image" "see that there is room in $IMAGES_DIR, then try again"
	done
	manifest=$(manifest_checked <"$2/manifest.json") || archive_refuse "its manifest cannot be used, since $manifest"
	printf '%s\n' "$manifest" >"$2/manifest.json"
	image_sums_match "$2" || archive_refuse 'its files do not match the sums in its manifest'
	archive_check_disk "$2/disk.qcow2"
	mv -- "$2/disk.qcow2" "$2/packed.qcow2"
	qcow2_copy "$2/packed.qcow2" "$2/disk.qcow2" ||
		archive_refuse 'its disk cannot be unpacked' "it is damaged, or there is no room in $IMAGES_DIR; see what takes space: aibox disk"
	rm -- "$2/packed.qcow2"
	# Programs outside a sandbox will read this header, and the one that wrote it had hostile input.
	archive_check_disk "$2/disk.qcow2"
	manifest_take_disk "$2"
}

# archive_stage IMAGE FOLDER: fills the empty FOLDER with what an archive of that image holds.
archive_stage() {
	local manifest rebuild='build a new one: aibox setup image --rebuild'
	manifest=$(jq '.mirrors = (.imported.mirrors // .mirrors)' "$1/manifest.json" | manifest_checked) ||
		die "the manifest of ${1##*/} cannot be handed on, since $manifest" \
			"a mirror's address must hold no login or query, as the disk has it too" "$rebuild"
	image_sums_match "$1" || die "the files of ${1##*/} have changed since it was made" "$rebuild"
	printf '%s\n' "$manifest" >"$2/manifest.json"
	cp -R --reflink=auto -- "$1/boot" "$2/"
	qcow2_copy "$1/disk.qcow2" "$2/disk.qcow2" -c -o compression_type=zstd ||
		die "cannot compress the disk of ${1##*/}" "see that there is room in $IMAGES_DIR, then try again"
	manifest_take_disk "$2"
}

# archive_print FOLDER: with no user's name and no time in it.
archive_print() {
	tar -C "$1" --create -f - --format=ustar --owner=0 --group=0 --numeric-owner --mode=644 --mtime=@0 "${ARCHIVE_FILES[@]}"
}
