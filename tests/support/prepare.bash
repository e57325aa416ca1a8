# shellcheck shell=bash
# What tests/run needs before it can test: packages, a user, the helpers and an image.

AIBOX_TEST_USER=$(id -un)
((EUID != 0)) || AIBOX_TEST_USER=aibox-test
export AIBOX_TEST_USER
# The release that tests/kvm updates from.
RELEASED_COMMIT=e6282c0ac3d09ee5a229ef124a101d6035c9de1a

as_root() {
	if ((EUID == 0)); then "$@"; else sudo "$@"; fi
}

install_test_packages() {
	local package missing=()
	while read -r package; do
		[[ $package != libclang-rt-* ]] || apt-cache show "$package" &>/dev/null || package=libclang-rt-dev
		missing+=("$package")
	done < <(comm -23 <(sort -u tests/packages/*) <(dpkg-query -W -f '${db:Status-Status} ${Package}\n' | sed -n 's/^installed //p' | sort -u))
	((${#missing[@]})) || return 0
	echo "# installing ${missing[*]}"
	as_root apt-get -qq update
	as_root env DEBIAN_FRONTEND=noninteractive apt-get -qq -y --no-install-recommends -o Dpkg::Use-Pty=0 install "${missing[@]}" >/dev/null
}

prepare_machine() {
	install_test_packages
	# The product's own step installs what the product needs.
	./setup.sh --status --json | grep -q '"packages","state":"done"' || ./setup.sh packages --yes
	# Not 1000, which is the guest's user.
	id "$AIBOX_TEST_USER" &>/dev/null || useradd --create-home --key UID_MIN=4321 --key HOME_MODE=0700 --shell /bin/bash "$AIBOX_TEST_USER"
}

# Goes on in a copy when the test user cannot read this checkout.
prepare_tree() {
	local copy
	if ((EUID == 0)) && ! setpriv --reuid "$AIBOX_TEST_USER" --clear-groups test -r "$PWD/lib/core.sh"; then
		copy=/var/lib/aibox-test/$(cksum <<<"$PWD" | cut -d ' ' -f 1)
		install -d -m 755 "${copy%/*}" "$copy"
		rsync -a --delete --chmod=go+rX --exclude=/build ./ "$copy/"
		cd "$copy" || return
	fi
	umask 022
	make -s -j "$(nproc)" WERROR=-Werror
}

# prepare_image HARNESS,...: built by setup, in a 0700 home under umask 077, and kept until its recipe changes.
prepare_image() {
	local recipe home harness files=(services/image/* services/guest/install.sh)
	for harness in ${1//,/ }; do files+=("services/harness/$harness/install"); done
	recipe=$(cat "${files[@]}" | cksum | cut -d ' ' -f 1)
	home=$(getent passwd "$AIBOX_TEST_USER" | cut -d : -f 6)/.cache/aibox-test/$1-$recipe
	export AIBOX_TEST_HARNESSES=$1 AIBOX_TEST_IMAGES=$home/.local/share/aibox/images
	! compgen -G "$AIBOX_TEST_IMAGES/*/manifest.json" >/dev/null || return 0
	tests/support/as-user --online bash -ec 'umask 077; mkdir -p "$1"; HOME=$1 ./setup.sh image --harness "$2"' bash "$home" "$1"
}

# The host of tests/kvm, kept until its recipe changes.
prepare_kvm_host() {
	local recipe
	recipe=$(cksum <tests/kvm/build-host | cut -d ' ' -f 1)
	AIBOX_TEST_KVM_HOST=$(getent passwd "$AIBOX_TEST_USER" | cut -d : -f 6)/.cache/aibox-test/kvm-host-$recipe
	export AIBOX_TEST_KVM_HOST
	[[ -d $AIBOX_TEST_KVM_HOST ]] || tests/support/as-user --online tests/kvm/build-host "$AIBOX_TEST_KVM_HOST"
}

# prepare_kvm_source FOLDER: a bundle for that host to clone. Its branch "released" is the last release, and "main" adds
# this tree to that, with whatever is not committed yet.
prepare_kvm_source() {
	local git=(git --git-dir "$1/git" -c user.name=Tests -c user.email=tests@example.org -c commit.gpgSign=false)
	export AIBOX_TEST_KVM_SOURCE=$1/aibox.bundle
	git init -q --bare --template= -b main "$1/git"
	"${git[@]}" fetch -q "$PWD" "$RELEASED_COMMIT:refs/heads/released" "$RELEASED_COMMIT:refs/heads/main"
	"${git[@]}" --work-tree . add --all
	"${git[@]}" --work-tree . commit -q -m 'The tree under test'
	"${git[@]}" bundle create -q "$AIBOX_TEST_KVM_SOURCE" main released
	chmod a+x "${1%/*}"
	# Built here, since the virtual host takes ten minutes over the helpers.
	export AIBOX_TEST_KVM_RELEASED=${AIBOX_TEST_KVM_HOST%/*}/released-$RELEASED_COMMIT
	mkdir -p "$AIBOX_TEST_KVM_RELEASED"
	git archive "$RELEASED_COMMIT" Makefile helpers | tar -x -C "$AIBOX_TEST_KVM_RELEASED"
	make -s -j "$(nproc)" -C "$AIBOX_TEST_KVM_RELEASED"
}

# Not in tests/packages, since Debian's npm conflicts with other builds of Node, which bring their own.
prepare_browser() {
	command -v npm >/dev/null || as_root apt-get -qq -y --no-install-recommends install npm >/dev/null
	tests/browser/prepare
}
