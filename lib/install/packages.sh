# What aibox needs on the host, and which packages bring it.

use image/store vm/apparmor vm/libvirt vm/virtiofs

LEAST_LIBCURL=7.85
# For unshare --map-auto.
LEAST_UTIL_LINUX=2.38

# PROBE | apt | dnf | pacman. A probe is a command's name, "lib NAME", or a function's name.
RUN_NEEDS='
virsh | libvirt-clients | libvirt-client | libvirt
have_libvirt_daemon | libvirt-daemon libvirt-daemon-driver-qemu | libvirt-daemon-driver-qemu | libvirt
qemu-system-x86_64 | qemu-system-x86 | qemu-system-x86-core | qemu-system-x86
qemu-img | qemu-utils | qemu-img | qemu-img
have_virtiofsd | virtiofsd | virtiofsd | virtiofsd
bwrap | bubblewrap | bubblewrap | bubblewrap
ssh | openssh-client | openssh-clients | openssh
setpriv | util-linux | util-linux | util-linux
ip | iproute2 | iproute | iproute2
busybox | busybox | busybox | busybox
have_jq | jq | jq | jq
git | git | git | git
dos2unix | dos2unix | dos2unix | dos2unix
diff | diffutils | diffutils | diffutils
rsync | rsync | rsync | rsync
curl | curl ca-certificates | curl | curl
mke2fs | e2fsprogs | e2fsprogs | e2fsprogs'

IMAGE_NEEDS='
newuidmap | uidmap | shadow-utils | shadow
have_bootstrap_tool | mmdebstrap | debootstrap wget gnupg2 | debootstrap wget gnupg
have_debian_keyring | debian-archive-keyring | debian-keyring | debian-archive-keyring'

BUILD_NEEDS='
have_compiler | gcc libc6-dev | gcc glibc-static | gcc
make | make | make | make
pkg-config | pkg-config | pkgconf-pkg-config | pkgconf
lib yaml-0.1 | libyaml-dev | libyaml-devel | libyaml
lib libcurl >= '$LEAST_LIBCURL' | libcurl4-openssl-dev | libcurl-devel | curl
lib jansson | libjansson-dev | jansson-devel | jansson
lib libseccomp | libseccomp-dev | libseccomp-devel | libseccomp
lib libmd | libmd-dev | libmd-devel | libmd
lib libutf8proc | libutf8proc-dev | utf8proc-devel | libutf8proc
lib libidn2 | libidn2-dev | libidn2-devel | libidn2'

have_libvirt_daemon() {
	{ have libvirtd || have virtqemud; } && virt_find_driver
}

have_virtiofsd() {
	virtiofsd_find
}

# The probe "jq" would find the shell function of that name in lib/core.sh, and not the program.
have_jq() {
	have jq
}

have_bootstrap_tool() {
	have mmdebstrap || have debootstrap
}

# vendor_keyring debian|ubuntu
vendor_keyring() {
	local file
	for file in /usr/share/keyrings/"$1"-archive-keyring.{gpg,pgp}; do
		[[ -r $file ]] && printf '%s\n' "$file" && return 0
	done
	return 1
}

have_debian_keyring() {
	vendor_keyring debian
}

# The helpers need a static libc and OpenMP. gcc brings OpenMP's library, and a cc that is clang often lacks it.
have_compiler() {
	have cc && [[ $(cc -print-file-name=libc.a) == /* ]] &&
		cc -fopenmp -x c -o /dev/null - <<<'int main(void) { return 0; }'
}

need_is_met() {
	if [[ $1 == 'lib '* ]]; then
		pkg-config --exists "${1#lib }"
	elif declare -F "$1"; then
		"$1"
	else
		have "$1"
	fi >/dev/null 2>&1
}

package_manager() {
	local manager
	for manager in apt-get dnf pacman; do
		have "$manager" && echo "${manager%-get}" && return 0
	done
	return 1
}

# packages_want_image_tools true|false: decides for this command whether the tools that build an image are needed.
packages_want_image_tools() {
	IMAGE_TOOLS_WANTED=$1
}

# By default, a host that has an image is spared them.
image_tools_are_wanted() {
	local images=("$IMAGES_DIR"/*/manifest.json)
	if [[ -v IMAGE_TOOLS_WANTED ]]; then $IMAGE_TOOLS_WANTED; else ((${#images[@]} == 0)); fi
}

# missing_packages apt|dnf|pacman [NEEDS]: one a line. By default it asks for all that this host needs.
missing_packages() {
	local needs=$RUN_NEEDS probe
	local -A names=()
	if image_tools_are_wanted; then needs+=$IMAGE_NEEDS; fi
	# An installed copy has its helpers built, and no Makefile.
	if [[ -f $AIBOX_ROOT/Makefile ]]; then needs+=$BUILD_NEEDS; fi
	needs=${2-$needs}
	while IFS='|' read -r probe 'names[apt]' 'names[dnf]' 'names[pacman]'; do
		if [[ -z $probe ]] || need_is_met "${probe% }"; then continue; fi
		if [[ $1 == apt ]] && grep -qsx VERSION_CODENAME=bookworm /etc/os-release; then
			names[apt]=${names[apt]/virtiofsd/qemu-system-common}
		fi
		# shellcheck disable=SC2086 # A list of names.
		printf '%s\n' ${names[$1]}
	done <<<"$needs" | sort -u
}

# The libcurl that installing would bring. dnf and pacman cannot tell without the network, so the installed curl speaks for them.
offered_libcurl() {
	if have apt-cache; then
		apt-cache policy libcurl4-openssl-dev | sed -n 's/^ *Candidate: \([0-9.]*\)-.*/\1/p'
	elif have curl; then
		curl -q --version | sed -n '1s|.* libcurl/\([0-9.]*\).*|\1|p'
	fi
}

# require_version NAME FOUND LEAST: a version that is not known passes.
require_version() {
	[[ -z $2 ]] || printf '%s\n' "$3" "$2" | sort --check=quiet --version-sort ||
		die "this system is too old: it has $1 $2, and aibox needs $3" 'aibox needs Debian 12, Ubuntu 24.04, Fedora 38 or a later release' \
			'nothing was installed; upgrade the system, then: aibox setup'
}

# For what no installation can mend, so that it shows before sudo is used.
require_recent_system() {
	if [[ -f $AIBOX_ROOT/Makefile ]] && ! need_is_met "lib libcurl >= $LEAST_LIBCURL"; then
		require_version libcurl "$(offered_libcurl)" "$LEAST_LIBCURL"
	fi
	if image_tools_are_wanted; then
		require_version util-linux "$(setpriv --version 2>/dev/null | grep -o '[0-9][0-9.]*')" "$LEAST_UTIL_LINUX"
	fi
}

# install_command apt|dnf|pacman PACKAGE...: a line of shell, to show and to run as root.
install_command() {
	case $1 in
	apt) echo "apt-get update && DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends ${*:2}" ;;
	dnf) echo "dnf install -y ${*:2}" ;;
	pacman) echo "pacman -S --needed --noconfirm ${*:2}" ;;
	esac
}

# Building an image needs a range of user IDs of the user's own. has_id_range /etc/subuid|/etc/subgid
has_id_range() {
	((EUID == 0)) || awk -F : -v uid="$EUID" -v name="$(id -un)" \
		'($1 == uid || $1 == name) && $3 >= 65536 { found = 1 } END { exit !found }' "$1" 2>/dev/null
}

lacks_id_ranges() {
	if has_id_range /etc/subuid; then ! has_id_range /etc/subgid; fi
}

require_image_tools() {
	local missing
	missing=$(RUN_NEEDS='' BUILD_NEEDS='' IMAGE_TOOLS_WANTED=true missing_packages "$(package_manager || echo apt)")
	if lacks_id_ranges; then missing+=${missing:+$'\n'}'a range in /etc/subuid and /etc/subgid'; fi
	[[ -z $missing ]] || die "this host lacks what building an image or fetching a kernel takes: ${missing//$'\n'/, }" 'add it: aibox setup packages'
}

id_range_command() {
	local first
	first=$(cat /etc/subuid /etc/subgid 2>/dev/null | awk -F : 'BEGIN { end = 100000 } $2 + $3 > end { end = $2 + $3 } END { printf "%.0f", end }') || true
	echo "touch /etc/subuid /etc/subgid && usermod --add-subuids $first-$((first + 65535)) --add-subgids $first-$((first + 65535)) $(quoted "$(id -un)")"
}

# Tries the real operations, since many things can forbid them, and prints what they say if they fail. Listing a closed
# folder takes the capability that "confined --any-mode" needs.
namespaces_try() {
	unshare --map-root-user --mount --net true 2>&1 &&
		bwrap --unshare-all --unshare-user --cap-add CAP_DAC_OVERRIDE --ro-bind / / --perms 0000 --tmpfs /dev ls /dev 2>&1
}

namespaces_work() {
	namespaces_try >/dev/null
}

# shellcheck disable=SC2034 # Read by the callers.
NAMESPACES_ADVICE='check that neither is 0: sysctl user.max_user_namespaces kernel.unprivileged_userns_clone'

# A trial alone proves nothing: VS Code's terminal has a profile that allows namespaces, and a box's unit has none.
lacks_namespace_profile() {
	apparmor_restricts_namespaces && ! { [[ -f $APPARMOR_FOLDER/aibox ]] && namespaces_work; }
}
