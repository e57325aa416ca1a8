# Building a base image on the host, without root. The recipe is in services/image.

use base/free-space base/progress settings/company-proxy settings/read share/certificates image/store
use install/packages

IMAGE_BUILD_NEEDS_GIB=6

# as_build_root COMMAND...: root of namespaces that end with the command.
as_build_root() {
	local users=(--map-auto --map-root-user)
	((EUID != 0)) || users=()
	setpriv --pdeathsig KILL unshare "${users[@]}" --mount --pid --fork --kill-child --mount-proc "$@"
}

# host_apt_mirror Debian|Ubuntu: the first such mirror in the host's own apt settings, if it has any.
host_apt_mirror() {
	have apt-get || return 0
	apt-get indextargets --format '$(REPO_URI)' "Origin: $1" "Label: $1" 2>/dev/null |
		awk '!found && /^https?:\/\/[^@]*$/ { print; found = 1 }'
}

# Read as text, since the host need not have npm.
host_npm_registry() {
	local registry=${CALLER_ENV[npm_config_registry]:-${CALLER_ENV[NPM_CONFIG_REGISTRY]-}}
	if [[ -z $registry && -r $HOME/.npmrc ]]; then
		registry=$(sed -n 's/^ *registry *= *"\{0,1\}\([^"[:space:]]*\).*/\1/p' "$HOME/.npmrc" | tail -n 1)
	fi
	# A login inside the address would end up in the guest.
	if [[ $registry =~ ^https?://[^@]*$ ]]; then printf '%s\n' "$registry"; fi
}

# A build that was killed leaves files that only the build's root can remove.
image_remove_partial() {
	local work
	if work=$(readlink -- "$IMAGES_DIR/.work") && [[ $work == /var/tmp/aibox-build.* && -O $work && ! -L $work ]]; then
		as_build_root rm -rf -- "$work"
	fi
	rm -rf -- "$IMAGES_DIR/.work" "$IMAGES_DIR/.partial"
}

# image_apt_mirror debian|ubuntu: empty for the tool's default.
image_apt_mirror() {
	local key=mirrors.apt
	[[ $1 == debian ]] || key=mirrors.$1
	printf '%s\n' "${CONFIG[$key]:-$(host_apt_mirror "${1^}")}"
}

image_npm_registry() {
	printf '%s\n' "${CONFIG['mirrors.npm']:-$(host_npm_registry)}"
}

# require_keyring debian|ubuntu: prints its path.
require_keyring() {
	local fix='aibox setup packages'
	[[ $1 == debian ]] || fix='it is in the package ubuntu-keyring or ubuntu-archive-keyring'
	vendor_keyring "$1" || die "${1^}'s archive keyring is not installed, so its packages cannot be checked" "install it: $fix"
}

# image_run_recipe DISTRO WORK OUT HARNESS...|--kernel-only
image_run_recipe() (
	local vendor=${1%%-*} keyring apt_mirror npm_registry name with_kernel=false
	keyring=$(require_keyring "$vendor")
	apt_mirror=$(image_apt_mirror "$vendor")
	npm_registry=$(image_npm_registry)
	if [[ $1 == "$KERNEL_DISTRO" ]]; then with_kernel=true; fi
	company_proxy_load
	# Cleared by hand, since "env -i" would put the proxy's password in a command line.
	for name in $(compgen -e); do export -n "${name?}"; done
	export PATH HOME=$2 LC_ALL=C.UTF-8 DEBIAN_FRONTEND=noninteractive TMPDIR=/tmp WITH_KERNEL=$with_kernel \
		VENDOR=$vendor SUITE=${DISTRO_SUITES[$1]} KEYRING=$keyring APT_MIRROR=$apt_mirror NPM_REGISTRY=$npm_registry
	company_proxy_export
	as_build_root "$AIBOX_ROOT/services/image/build" "${@:2}"
)

# image_make_files WORK OUT HARNESS...: another system's kernel comes first, from a root of its own.
image_make_files() {
	[[ ${CONFIG[distro]} == "$KERNEL_DISTRO" ]] || image_run_recipe "$KERNEL_DISTRO" "$1" "$2" --kernel-only
	image_run_recipe "${CONFIG[distro]}" "$@"
}

# image_manifest FOLDER HARNESS...
image_manifest() {
	cd "$1" || return
	sha256sum disk.qcow2 boot/* | jq -Rn --arg distro "${CONFIG[distro]}" --arg architecture "$IMAGE_ARCHITECTURE" \
		--rawfile apt apt-mirrors --rawfile npm npm-registry --rawfile kernel kernel-version '
		def words: [splits("\\s+") | select(. != "")];
		([inputs | {key: (.[66:] | ltrimstr("boot/")), value: .[:64]}] | from_entries) as $sums | {
			version: 1, architecture: $architecture, distro: $distro, built: (now | floor), harnesses: $ARGS.positional,
			mirrors: {apt: ($apt | words), npm: ($npm | words)},
			disk: {sha256: $sums["disk.qcow2"]},
			boot: {release: ($kernel | words[0]), package_version: ($kernel | words[1]), sha256: ($sums | del(.["disk.qcow2"]))}
		}' --args "${@:2}"
}

# For a subshell that runs the recipe: takes the lock, and makes IMAGE_WORK and IMAGES_DIR/.partial.
image_build_begin() {
	require_image_tools
	lock images 'the base images'
	mkdir -p -- "$IMAGES_DIR"
	image_remove_partial
	require_free_space /var/tmp $(($1 << 30)) 'building the image'
	require_free_space "$IMAGES_DIR" $(($1 / 2 << 30)) 'building the image'

	# Not under the home folder, which apt's own user may not enter, nor /tmp, which is often memory.
	IMAGE_WORK=$(mktemp -d /var/tmp/aibox-build.XXXXXX)
	ln -s -- "$IMAGE_WORK" "$IMAGES_DIR/.work"
	trap image_remove_partial EXIT
	mkdir -- "$IMAGES_DIR/.partial"
	certificates_print_extra >"$IMAGE_WORK/extra.pem"
	certificates_print_all >"$IMAGE_WORK/trusted.pem"
	chmod 711 "$IMAGE_WORK"
	chmod 644 "$IMAGE_WORK"/*.pem
}

# Builds an image for the loaded config.
image_build() (
	local out=$IMAGES_DIR/.partial harnesses
	config_list harnesses harnesses
	require_keyring "${CONFIG[distro]%%-*}" >/dev/null
	image_build_begin "$IMAGE_BUILD_NEEDS_GIB"
	run_logged 'Building the image' "$STATE_DIR/image-build.log" 'aibox setup image' \
		image_make_files "$IMAGE_WORK" "$out" "${harnesses[@]}"
	write_file "$out/manifest.json" image_manifest "$out" "${harnesses[@]}"
	rm -- "$out"/{apt-mirrors,npm-registry,kernel-version}
	image_publish "${CONFIG[distro]}" >/dev/null
)
