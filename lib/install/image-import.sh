# Taking in an image that someone else built. Needs config_load.

use base/free-space base/lines settings/read image/archive image/download image/store vm/disk-record
use install/image-build

ARCHIVE_MOST_BYTES=$((6 << 30))
IMPORT_NEEDS_GIB=4

# import_read_sum VARIABLE TEXT: also as sha256sum prints it, or with "sha256:" before it.
import_read_sum() {
	local import_text=${2,,}
	[[ -n $2 ]] || usage_error "an image is used only with its sum, which 'aibox image export' printed: --sha256 SUM"
	[[ $import_text =~ ^[[:space:]]*(sha256:)?([0-9a-f]{64})([[:space:]]|$) ]] || usage_error '--sha256 takes 64 hexadecimal digits'
	printf -v "$1" '%s' "${BASH_REMATCH[2]}"
}

import_is_url() {
	[[ $1 =~ ^[A-Za-z][A-Za-z0-9+.-]*:// ]]
}

import_check_source() {
	local file
	if import_is_url "$1"; then
		[[ ${1,,} =~ ^https?://[^[:cntrl:][:space:]]+$ ]] || usage_error "an image's address starts with https:// or http://, and has no space in it"
	else
		caller_path file "$1"
		[[ -f $file && -r $file ]] || die "cannot read the file $1" 'give an exported image, or its URL'
	fi
}

# import_find SUM: the image from that archive, if new boxes would get it.
import_find() {
	local distro image
	for distro in "${!DISTRO_SUITES[@]}"; do
		image=$(image_newest "$distro") || continue
		if [[ $(jq -r '.imported.sha256' "$IMAGES_DIR/$image/manifest.json" 2>/dev/null) == "$1" ]]; then echo "$image" && return; fi
	done
	return 1
}

# import_fetch SOURCE SUM ARCHIVE: a file is copied too, so that the bytes that are used are those that were checked.
import_fetch() {
	local actual file
	if import_is_url "$1"; then
		download "$1" "$3" "$2" "$ARCHIVE_MOST_BYTES"
	else
		caller_path file "$1"
		(($(stat -L -c %s -- "$file") <= ARCHIVE_MOST_BYTES)) || archive_refuse "it is larger than $(human_size "$ARCHIVE_MOST_BYTES")"
		head -c "$ARCHIVE_MOST_BYTES" -- "$file" >"$3"
	fi
	[[ -e $3 ]] || : >"$3"
	actual=$(file_sum "$3")
	if [[ $actual == "$2" ]]; then return 0; fi
	rm -f -- "$3"
	die 'the image does not match its SHA-256 sum, so it was not used' "expected $2" "found    $actual" \
		'check the sum with whoever made the image, then try again'
}

# The host and port of each URL on stdin, as the presets read them.
mirror_hosts() {
	sed -nE 's,^https?://([^/?#@]+)(/.*)?$,\1,p' | sort -u
}

# Those that this computer builds its own images from.
import_own_mirrors() {
	local manifests=("$IMAGES_DIR"/*/manifest.json)
	{
		image_apt_mirror debian
		image_apt_mirror ubuntu
		image_npm_registry
		((${#manifests[@]} == 0)) || jq -r '.mirrors[]?[]?' "${manifests[@]}" 2>/dev/null || true
	} | mirror_hosts
}

# A rule that names an address would open it even on the user's own network.
import_may_offer() {
	[[ ${1,,} =~ \.[a-z][a-z0-9-]*(:[0-9]+)?$ && ! ${1,,} =~ \.localhost(:|$) ]] &&
		[[ $(config_normalise allow "$1" 2>/dev/null) == "$1" ]]
}

# import_settle_mirrors FOLDER SUM: the presets apt and npm allow what a manifest names, so a stranger's is cut down.
import_settle_mirrors() {
	local own='' hosts host offered=() left_out=()
	mapfile -t hosts < <(jq -r '.mirrors[][]' "$1/manifest.json" | mirror_hosts)
	((${#hosts[@]} == 0)) || own=$(import_own_mirrors)
	for host in "${hosts[@]}"; do
		if has_line "$own" "$host"; then continue; fi
		if import_may_offer "$host"; then offered+=("$host"); else left_out+=("$host"); fi
	done
	if ((${#offered[@]})); then
		note "The image installs its packages from hosts that this computer does not use: ${offered[*]}"
		if confirm 'Let its boxes reach them, unless they are on your own network?'; then
			note '  They are now part of preset:apt and preset:npm, for boxes with this image.'
		else
			left_out+=("${offered[@]}")
			offered=()
		fi
	fi
	((${#left_out[@]} == 0)) || warn "boxes cannot install packages from these mirrors of the image: ${left_out[*]}" \
		'to allow one: aibox net allow --global HOST (with --private if it is on your own network)'
	write_file "$1/manifest.json" jq --arg sum "$2" --arg own "$own" --arg public "$(printf '%s\n' "${offered[@]}")" '
		def among($hosts): map_values(map(select(split("/")[2] | IN($hosts | split("\n")[]))));
		.imported = {sha256: $sum, mirrors, public: (.mirrors | among($public))} | .mirrors |= among($own)' "$1/manifest.json"
}

# import_archive SOURCE SUM: prints the new image's ID. After a failure, a download is kept for the next try.
import_archive() (
	local archive=$IMAGES_DIR/.download-$2 out=$IMAGES_DIR/.partial
	local rubbish=("$out")
	mkdir -p -- "$IMAGES_DIR"
	require_free_space "$IMAGES_DIR" $((IMPORT_NEEDS_GIB << 30)) 'importing an image'
	import_fetch "$1" "$2" "$archive"
	lock images 'the base images'
	image_remove_partial
	import_is_url "$1" || rubbish+=("$archive")
	trap 'rm -rf -- "${rubbish[@]}"' EXIT
	mkdir -- "$out"
	note 'Checking and unpacking the image'
	archive_unpack "$archive" "$out"
	import_settle_mirrors "$out" "$2"
	image_publish "$(jq -r .distro "$out/manifest.json")"
	rubbish+=("$archive")
)

# image_import SOURCE SUM: prints the image's ID.
image_import() (
	local image
	lock image-download 'the download of an image'
	if image=$(import_find "$2"); then
		note 'That image is here already.'
	else
		image=$(import_archive "$1" "$2")
		if disk_has_record; then note "Boxes keep their old image until: $(box_command box reset)"; fi
	fi
	printf '%s\n' "$image"
)
