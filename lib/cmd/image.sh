#: aibox image list [--json]
#: aibox image export FILE [--from ID] [--yes]
#: aibox image import FILE|URL --sha256 SUM [--yes]
#: aibox image prune
#:
#: List, export, import and remove base images.
#:
#: 'export' writes the clean image that a new box would get, and prints the file's
#: sum. Nothing of any box is in it. 'import' makes such a file the image for new
#: and reset boxes; a download that broke off goes on where it stopped. 'prune'
#: removes unfinished downloads, and each image that no box or snapshot stands on
#: and that is not the newest of its system.
#:
#:   --from ID      export this image instead
#:   --sha256 SUM   the file is used only if this is its sum
#:   --yes          replace FILE; let boxes reach an imported image's mirrors, if
#:                  they are public

use base/lines base/options base/records settings/boxes settings/read image/archive image/store vm/disk-record
use install/image-build install/image-import install/image-prune

# shellcheck disable=SC2034 # Read by action_read.
declare -gA IMAGE_ACTIONS=(
	[list]='--json,--yes 0 0'
	[export]='--from,--yes 1 1 a file'
	[import]='--sha256,--yes 1 1 a file'
	[prune]='--yes 0 0'
)

cmd_image() {
	options_read '--from= --sha256= --json --yes' "$@"
	action_read IMAGE_ACTIONS
	case $ACTION in
	list) image_list "${OPTIONS['--json']-false}" ;;
	export) image_export "${OPERANDS[0]}" "${OPTIONS['--from']-}" ;;
	import) image_take "${OPERANDS[0]}" "${OPTIONS['--sha256']-}" ;;
	prune) image_tidy ;;
	esac
}

# image_describe ID: one JSON object.
image_describe() {
	local data boxes=() newest=false
	for data in "$DATA_DIR"/boxes/*; do
		if has_line "$(disk_images_of "$data" 2>/dev/null)" "$1"; then boxes+=("${data##*/}"); fi
	done
	if [[ $1 == "$(image_newest "${1%-*-*}")" ]]; then newest=true; fi
	jq -Rs --arg id "$1" --argjson newest "$newest" --argjson used "$(du -sB1 -- "$IMAGES_DIR/$1" | cut -f 1)" '
		((fromjson? | objects) // {}) | {id: $id, distro, built, kernel: .boot.package_version, harnesses: (.harnesses // []),
			imported: has("imported"), newest: $newest, disk_used: $used, boxes: $ARGS.positional}' \
		<(cat -- "$IMAGES_DIR/$1/manifest.json" 2>/dev/null) --args "${boxes[@]}"
}

image_list() {
	local image rows
	image_warn_damaged
	rows=$(for image in $(image_ids); do image_describe "$image"; done)
	if $1; then
		jq -cs . <<<"$rows"
	elif [[ -z $rows ]]; then
		note 'There is no image yet. Build one: aibox setup image'
	else
		jq -rs 'def names: if . == [] then "none" else join(",") end;
			["ID", "DISK USED", "ORIGIN", "KERNEL", "HARNESSES", "BOXES"], (.[] | [.id, "\(.disk_used / 1048576 | ceil)M",
			(if .imported then "imported" else "built" end), .kernel // "unknown", (.harnesses, .boxes | names)]) | @tsv' <<<"$rows" | table
	fi
}

# image_export FILE [ID]
image_export() (
	local image=$2 out=$IMAGES_DIR/.partial typed=$1 file partial folder sum
	caller_path file "$typed"
	partial=$file.$SRANDOM.partial
	folder=$(dirname -- "$file")
	[[ -d $folder && -w $folder ]] || die "cannot write in the folder $folder" 'name a file in a folder of yours'
	[[ ! -e $file || -f $file ]] || die "$file is not a plain file" 'name the file to write, such as image.tar'
	if [[ -e $file ]] && ! confirm "Replace $file?"; then die 'nothing was changed'; fi
	lock images 'the base images'
	if [[ -z $image ]]; then
		box_choose
		config_load
		image=$(image_newest "${CONFIG[distro]}") || die "there is no image of ${CONFIG[distro]} yet" 'build it: aibox setup image'
	fi
	has_line "$(image_ids)" "$image" || die "there is no image '$image'" 'see the images: aibox image list'
	image_is_whole "$IMAGES_DIR/$image" || die "$(record_fault "$IMAGES_DIR/$image/manifest.json")" 'build a new image: aibox setup image --rebuild'
	image_remove_partial
	trap 'rm -rf -- "$out" "$partial"' EXIT
	mkdir -- "$out"
	note "Packing $image"
	archive_stage "$IMAGES_DIR/$image" "$out"
	# The folder may be a share, so the file is made anew, and never read back.
	sum=$(archive_print "$out" | sha256sum)
	(umask "$CALLER_UMASK" && archive_print "$out" | dd of="$partial" bs=1M conv=excl,fsync status=none) ||
		die "cannot write $file" "$FULL_DISK_ADVICE"
	mv -fT -- "$partial" "$file"
	note "Whoever has it can read the addresses of its mirrors: $(jq -r '[.mirrors[][]] | join(" ")' "$out/manifest.json")" \
		"to use it elsewhere: ./setup.sh --image $(quoted "${file##*/}") --sha256 ${sum:0:64}"
	printf '%s  %s\n' "${sum:0:64}" "$typed"
)

# image_take SOURCE SUM
image_take() {
	local wanted image
	import_read_sum wanted "$2"
	import_check_source "$1"
	box_choose
	config_load
	image=$(image_import "$1" "$wanted")
	[[ $image == "${CONFIG[distro]}"-* ]] || note "It is for boxes with another system: $(box_command config set distro "${image%-*-*}")"
	printf '%s\n' "$image"
}

image_tidy() {
	local before
	lock image-download 'the download of an image'
	lock images 'the base images'
	before=$(image_ids)
	rm -f -- "$IMAGES_DIR"/.download-*
	image_remove_partial
	image_prune
	comm -23 <(printf '%s\n' "$before") <(image_ids) | grep . || note 'There is no image to remove.'
}
