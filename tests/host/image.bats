#!/usr/bin/env bats
# Handing images round, with a small real disk and a server on loopback. No guest boots.
# shellcheck disable=SC2153 # given_empty_image sets IMAGE.

load ../support/image
load ../support/certificate

setup_file() {
	BATS_TEST_TMPDIR=$BATS_FILE_TMPDIR given_home
	given_empty_image
	qemu-io -c 'write -P 0x5a 1M 256k' "$IMAGE/disk.qcow2"
	edit_json "$IMAGE/manifest.json" '.built = 1767225600 | .harnesses = ["claude"] | .note = "private" | .disk.sha256 = $sum' \
		--arg sum "$(sum_of "$IMAGE/disk.qcow2")"
	export ORIGINAL=$IMAGE GOOD=$BATS_FILE_TMPDIR/good.tar
	aibox image export "$GOOD" >"$GOOD.sum"
	SUM=$(sum_of "$GOOD")
	export SUM
	remove_home
}

setup() {
	given_home
	unset npm_config_registry NPM_CONFIG_REGISTRY
	# So that this computer's own mirrors play no part.
	echo "Dir \"$HOME\";" >"$BATS_TEST_TMPDIR/apt.conf"
	export APT_CONFIG=$BATS_TEST_TMPDIR/apt.conf
	IMAGES=$HOME/.local/share/aibox/images
	FILES=(manifest.json boot/vmlinuz boot/initrd boot/modules.img disk.qcow2)
	mkdir parts
	tar -C parts -xf "$GOOD"
}

teardown() {
	[[ -z ${SERVER_PID-} ]] || kill "$SERVER_PID"
	remove_home
}

sum_of() {
	sha256sum <"$1" | cut -c 1-64
}

edit_json() {
	jq "${@:2}" <"$1" >"$1.new"
	mv "$1.new" "$1"
}

# given_server [CERTIFICATE KEY]: sets PORT.
given_server() {
	python3 "$AIBOX_ROOT/tests/support/file_server.py" "$GOOD" requests "$@" >port 2>/dev/null 3>&- &
	SERVER_PID=$!
	eventually 60 test -s port
	PORT=$(<port)
}

# pack [TAR ARGUMENT...]: made.tar, from parts.
pack() {
	(($#)) || set -- "${FILES[@]}"
	tar -C parts -cf made.tar "$@"
}

# shellcheck disable=SC2120 # The options are optional.
import_made() {
	aibox image import made.tar --sha256 "$(sum_of made.tar)" "$@"
}

# refused CAUSE: made.tar is, and leaves nothing.
refused() {
	run -1 import_made
	contains "$output" 'the image is refused'
	contains "$output" "$1"
	equals "$(ls -A "$IMAGES")" ''
}

# refused_disk CAUSE: with the true sum of parts/disk.qcow2 in the manifest.
refused_disk() {
	edit_json parts/manifest.json '.disk.sha256 = $sum' --arg sum "$(sum_of parts/disk.qcow2)"
	pack
	refused "$1"
}

given_mirrors() {
	edit_json parts/manifest.json '.mirrors = {apt: $ARGS.positional, npm: []}' --args "$@"
	pack
	given_box_config default
}

mirror_rules() {
	in_library net/policy 'config_load; policy_print' | awk '$4 == "preset:apt" { print $1, $2 }'
}

@test "an exported image comes back with the same sectors and boot files, once, and a box stands on it" {
	equals "$(<"$GOOD.sum")" "$SUM  $GOOD"
	id=$(aibox image import "$GOOD" --sha256 "sha256:${SUM^^}")
	qemu-img compare "$ORIGINAL/disk.qcow2" "$IMAGES/$id/disk.qcow2"
	diff -r "$ORIGINAL/boot" "$IMAGES/$id/boot"
	equals "$(aibox image import "$GOOD" --sha256 "$SUM")" "$id"
	equals "$(ls -A "$IMAGES")" "$id"
	aibox box create one
	equals "$(aibox image list --json | jq -c '.[] | [.id, .imported, .harnesses, .boxes]')" "[\"$id\",true,[\"claude\"],[\"one\"]]"
	contains "$(aibox image list)" 'imported  6.12-1  claude     one'
}

@test "an archive that names no architecture is one for x86-64" {
	edit_json parts/manifest.json 'del(.architecture)'
	pack
	equals "$(jq -r .architecture "$IMAGES/$(import_made)/manifest.json")" x86_64
}

@test "an export has only the known files and members, no owner's name, and replaces a file only when told" {
	equals "$(tar -tvf "$GOOD" | awk '{ print $2, $6 }')" "$(printf '0/0 %s\n' "${FILES[@]}")"
	lacks "$(<parts/manifest.json)" private
	equals "$(jq -r .architecture "$ORIGINAL/manifest.json" parts/manifest.json)" $'null\nx86_64'
	mkdir -p "$IMAGES"
	cp -R "$ORIGINAL" "$IMAGES/"
	echo mine >out.tar
	run -1 aibox image export out.tar
	equals "$(<out.tar)" mine
	aibox image export out.tar --yes --from "${ORIGINAL##*/}"
	cmp out.tar "$GOOD"
	run -1 aibox image export other.tar --from ../images
	contains "$output" 'there is no image'
}

@test "an image that has changed, or whose mirror has a login, is not exported" {
	mkdir -p "$IMAGES"
	cp -R "$ORIGINAL" "$IMAGES/"
	echo more >>"$IMAGES/${ORIGINAL##*/}/disk.qcow2"
	run -1 aibox image export out.tar
	contains "$output" 'have changed'
	for mirror in https://ada:hunter2@mirror.example.org/debian 'https://mirror.example.org/?token=hunter2'; do
		edit_json "$IMAGES/${ORIGINAL##*/}/manifest.json" '.mirrors.npm = [$mirror]' --arg mirror "$mirror"
		run -1 aibox image export out.tar
		contains "$output" 'no login or query'
		lacks "$output" hunter2
	done
	equals "$(ls)" parts
}

@test "a wrong or missing sum, and a missing file, bring nothing in" {
	run -1 aibox image import "$GOOD" --sha256 "$(sum_of parts/disk.qcow2)"
	contains "$output" "found    $SUM"
	equals "$(ls -A "$IMAGES")" ''
	run -2 aibox image import "$GOOD"
	run -2 aibox image import "$GOOD" --sha256 abc
	run -2 aibox image import "file://$GOOD" --sha256 "$SUM"
	run -1 aibox image import absent.tar --sha256 "$SUM"
	contains "$output" 'cannot read the file'
}

@test "a download goes on where it broke off, in the same command or the next" {
	given_server
	half=$(($(stat -c %s "$GOOD") / 2))
	run -1 aibox image import "http://ada:hunter2@127.0.0.1:$PORT/gone?key=hunter2" --sha256 "$SUM"
	contains "$output" 'the same command goes on'
	lacks "$output" hunter2
	equals "$(aibox image list --json)" '[]'
	aibox image import "http://127.0.0.1:$PORT/gone" --sha256 "$SUM"
	equals "$(tail -n 1 requests)" "/gone bytes=$half- -"
	rm -r "$IMAGES"
	aibox image import "http://127.0.0.1:$PORT/flaky" --sha256 "$SUM"
	equals "$(tail -n 1 requests)" "/flaky bytes=$half- -"
	lacks "$(ls -A "$IMAGES")" .download
}

@test "a server that cannot resume is asked again, and a download with a wrong start is dropped" {
	given_server
	run -0 aibox image import "http://127.0.0.1:$PORT/plain" --sha256 "$SUM"
	contains "$output" 'starts again'
	rm -r "${IMAGES:?}"/*
	echo wrong >"$IMAGES/.download-$SUM"
	run -1 aibox image import "http://127.0.0.1:$PORT/moved" --sha256 "$SUM"
	contains "$output" 'does not match'
	aibox image import "http://127.0.0.1:$PORT/moved" --sha256 "$SUM"
}

@test "a download that is missing, leads to a local file or has no end fails, and leaves nothing" {
	given_server
	for path in absent to-file; do
		run -1 aibox image import "http://127.0.0.1:$PORT/$path" --sha256 "$SUM"
		contains "$output" 'cannot download'
	done
	equals "$(ls -A "$IMAGES")" ''
	run -1 in_library image/download 'config_load; download "$1" "$PWD/big" none $((1 << 20))' "http://127.0.0.1:$PORT/endless"
	contains "$output" 'larger than 1.0M'
	[[ ! -e big ]]
}

@test "a download uses the company's proxy with its password, and shows progress on a terminal" {
	given_server
	aibox config set --global upstream-proxy "http://ada:secret@127.0.0.1:$PORT"
	run -0 script -qec "$AIBOX_ROOT/aibox image import http://images.example.org/whole --sha256 $SUM" /dev/null </dev/null
	contains "$output" '100.0%'
	equals "$(<requests)" "http://images.example.org/whole - Basic $(printf ada:secret | base64)"
}

@test "a server with a private authority is trusted only through ca-certs" {
	make_certificate "$PWD" localhost
	given_server server.pem server.key
	run -1 aibox image import "https://localhost:$PORT/whole" --sha256 "$SUM"
	contains "$output" ca-certs
	aibox config add --global ca-certs "$PWD/ca.pem"
	aibox image import "https://localhost:$PORT/whole" --sha256 "$SUM"
}

@test "an archive with any other name or kind of file is refused" {
	echo extra >parts/extra
	pack "${FILES[@]}" extra
	refused 'unknown file: extra'
	pack "${FILES[@]}" extra -P --transform 's,^extra,../../extra,'
	refused 'unknown file: ../../extra'
	pack "${FILES[@]}" -P --transform 's,^disk,/disk,'
	refused 'unknown file: /disk.qcow2'
	pack "${FILES[@]}" extra --transform 's,^extra,disk.qcow2,'
	refused 'disk.qcow2 twice'
	pack "${FILES[@]:1}"
	refused 'lacks manifest.json'
	pack -z "${FILES[@]}"
	refused 'uncompressed tar'
	head -c 20000 "$GOOD" >made.tar
	refused 'not a whole'
	ln -f parts/boot/vmlinuz parts/boot/initrd
	pack
	refused 'not a plain file'
	ln -sf "$PWD/parts/extra" parts/boot/initrd
	pack
	refused 'not a plain file'
	rm parts/boot/initrd
	truncate -s 1T parts/boot/initrd
	pack --sparse "${FILES[@]}"
	refused 'larger than 128M'
	echo other >parts/boot/initrd
	pack
	refused 'do not match the sums'
}

@test "a disk that names another file, is too large or is no qcow2 is refused" {
	qemu-img create -q -f qcow2 -F qcow2 -b "$ORIGINAL/disk.qcow2" parts/disk.qcow2
	refused_disk 'names a backing file'
	qemu-img create -q -f qcow2 -o "data_file=$PWD/data.raw" parts/disk.qcow2 1M
	refused_disk 'external data file'
	qemu-img create -q -f qcow2 parts/disk.qcow2 5G
	refused_disk 'larger than 4.0G'
	echo text >parts/disk.qcow2
	refused_disk 'not a qcow2'
	qemu-img create -q -f qcow2 parts/disk.qcow2 1G
	printf '\377' | dd of=parts/disk.qcow2 bs=1 seek=23 conv=notrunc status=none
	refused_disk 'cannot be unpacked'
}

@test "a manifest that is too long, too new or holds more than plain values is refused" {
	cp parts/manifest.json first.json
	while IFS='|' read -r change cause; do
		jq "$change" first.json >parts/manifest.json
		pack
		refused "$cause"
	done <<-'END'
		.version = 2|newer aibox
		.architecture = "aarch64"|for the architecture aarch64, and this computer is x86_64
		.architecture = "x86_64\u001b[2J"|architecture is not valid
		.distro = "../debian-13"|distro is not one of
		.boot.release = "6.12\n"|kernel release
		.mirrors.apt = ["https://*.example.org/"]|address of a mirror
		.padding = "x" * 70000|larger than 64K
		., .|not one JSON object
	END
	echo '{' >parts/manifest.json
	pack
	refused 'not JSON'
}

@test "an image's mirrors are not allowed unasked, whatever its manifest claims" {
	edit_json parts/manifest.json '.imported.public.apt = ["https://claimed.example.org"]'
	given_mirrors https://ours.example.org/debian https://theirs.example.org/debian
	aibox config set --global mirrors.apt https://ours.example.org/debian
	run -0 import_made
	contains "$output" 'cannot install packages from these mirrors of the image: theirs.example.org'
	equals "$(mirror_rules)" 'private ours.example.org'
	aibox image export again.tar
	contains "$(tar -xOf again.tar manifest.json)" https://theirs.example.org/debian
}

@test "--yes allows an image's mirrors as public hosts, and never an address" {
	given_mirrors https://theirs.example.org/debian http://127.0.0.1:22 http://10.9.0.5 'http://[::1]' http://localhost http://0x7f.1
	run -0 import_made --yes
	contains "$output" 'does not use: theirs.example.org'
	equals "$(mirror_rules)" 'allow theirs.example.org'
}

@test "setup --image builds nothing, and gives the box the image's system unless it has chosen one" {
	edit_json parts/manifest.json '.distro = "debian-12"'
	pack
	"$AIBOX_ROOT/setup.sh" image --image made.tar --sha256 "$(sum_of made.tar)"
	equals "$(aibox config get distro)" debian-12
	run -1 "$AIBOX_ROOT/setup.sh" image --image="$GOOD" --sha256="$SUM"
	contains "$output" 'aibox config set distro debian-13'
	[[ ! -e .local/state/aibox/image-build.log ]]
	run -2 "$AIBOX_ROOT/setup.sh" --image made.tar
	run -2 "$AIBOX_ROOT/setup.sh" --sha256 "$SUM"
}

@test "an import is the newest whatever the clock says, and prune keeps the newest and those in use" {
	given_empty_image debian-13-20200101-000000
	aibox box create one
	given_empty_image debian-12-20200101-000000
	given_empty_image debian-13-20990101-000000
	equals "$(aibox image import "$GOOD" --sha256 "$SUM")" debian-13-20990101-000001
	echo half >"$IMAGES/.download-0"
	equals "$(aibox image prune)" debian-13-20990101-000000
	equals "$(ls -A "$IMAGES")" $'debian-12-20200101-000000\ndebian-13-20200101-000000\ndebian-13-20990101-000001'
}

@test "check-updates does not compare the kernel with another system's" {
	given_empty_image debian-12-20200101-000000
	aibox config set --global distro debian-12
	aibox box create default
	run -0 in_library cmd/check-updates 'link_is_up() { true; }; link_run() { echo "kernel ? 6.1-1"; }; check_box default'
	contains "$output" $'kernel\0376.12-1\037\037unknown'
}
