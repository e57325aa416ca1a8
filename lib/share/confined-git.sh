# Runs inside `confined`: searches a box's folders, whose repositories are the guest's to write. stdin is a hide list,
# and each path that is printed ends with NUL.
#
#   secrets FOLDER...   the files that seem to hold a secret, that git does not track and that the list does not hide
#   tracked FOLDER...   the files that git tracks and that the list hides

set -uo pipefail
shopt -s extglob

export GIT_CONFIG_NOSYSTEM=1 GIT_ALLOW_PROTOCOL=none GIT_OPTIONAL_LOCKS=0 GIT_LITERAL_PATHSPECS=1

# Other people's packages are full of made-up keys.
PACKAGE_FOLDERS=(node_modules .venv venv site-packages vendor target)
SECRET_NAMES=(.env '.env.*' '.env-*' '*.env' .dev.vars 'id_rsa*' 'id_dsa*' 'id_ecdsa*' 'id_ed25519*' '*.pem' '*.key' '*.p8' '*.p12'
	'*.pfx' '*.jks' '*.keystore' credentials '*credentials*.json' 'credentials.y*ml' credentials.toml 'client_secret*.json'
	'service*account*.json' 'secrets.y*ml' secrets.json secrets.toml .netrc .git-credentials .pgpass .pypirc .npmrc kubeconfig '*.tfstate')
EXAMPLES='*@(example|sample|template|.tmpl|.dist|.defaults|.schema|.pub)*'

list_tracked() {
	git -C "$1" -c core.fsmonitor=false -c safe.directory='*' ls-files -z -- "${@:2}"
}

# walk FOLDER FIND_ARGUMENT...: a folder that cannot be entered is just as closed to the guest.
walk() {
	local name packages=()
	for name in "${PACKAGE_FOLDERS[@]}"; do packages+=(-o -name "$name"); done
	find -P "$1/" -mindepth 1 \( "${packages[@]:1}" \) -prune -o "${@:2}" || true
}

# Some names are a secret's only if the content agrees: a .pem file is more often a certificate.
seems_secret() {
	local name=${1##*/}
	# shellcheck disable=SC2254 # A pattern.
	case ${name,,} in
	$EXAMPLES) false ;;
	master.key) true ;;
	*.pem | *.key | id_*) head -c 65536 -- "$1" | grep -qa 'PRIVATE KEY' ;;
	.npmrc) head -c 65536 -- "$1" | grep -qaE '(_authToken|_auth|_password) *= *[^$ ]' ;;
	esac
}

secrets() {
	local name path names=()
	for name in "${SECRET_NAMES[@]}"; do names+=(-o -iname "$name"); done
	walk "$1" -name .git -prune -o \( "${names[@]:1}" \) -type f -printf '%P\0' | /.hide/filter shown /tmp/list | sort -z |
		while IFS= read -rd '' path; do
			path=$1/$path
			if seems_secret "$path" && [[ -z $(list_tracked "${path%/*}" "${path##*/}" | tr -d '\0') ]]; then printf '%s\0' "$path"; fi
		done
}

tracked() {
	local repository path
	walk "$1" -name .git -prune -printf '%h\0' | while IFS= read -rd '' repository; do
		while IFS= read -rd '' path; do
			printf '%s\0' "${repository%/}/$path"
		done < <(list_tracked "$repository" | /.hide/filter hidden /tmp/list)
	done
}

cat >/tmp/list
for folder in "${@:2}"; do "$1" "$folder" || exit; done
