# Which of the user's own files may be handed to a box.

use base/path-identity share/safety

# Where programs keep logins and keys, from the home. A folder stands for all that it holds.
SECRET_PATHS=(
	.ssh .gnupg .password-store .pki .local/share/keyrings .mozilla .config/{google-chrome,chromium}
	.aws .azure .kube .docker .oci .terraform.d .vault-token .boto .s3cfg .config/{gcloud,rclone,doctl,op,sops}
	.netrc .git-credentials .gitconfig .config/{git/config,git/credentials,gh,glab-cli,hub} .pgpass .my.cnf
	.npmrc .yarnrc.yml .pypirc .cargo/credentials{,.toml} .gem/credentials .m2/settings.xml .gradle/gradle.properties
	.claude.json .claude/{.credentials.json,projects} .codex/auth.json .local/share/opencode .cache/huggingface/token
)
SECRET_NAMES='@(.env|.env.!(example|sample|template)|.envrc|*.pem|*.key|*.p12|*.pfx|*.kdbx|id_@(rsa|ecdsa|ed25519)*|.*_history|.netrc|.npmrc)'
# A private key, or a token with a well-known start.
# shellcheck disable=SC2034 # Read by the callers.
SECRET_TEXT='-----BEGIN [A-Z ]*PRIVATE KEY-----|\b(sk-|gh[pousr]_|github_pat_|glpat-|npm_|xox[abp]-)[A-Za-z0-9_-]{20,}|\bAKIA[A-Z0-9]{16}'

declare -ga SECRET_PLACES=() OFF_LIMITS_FOLDERS=()
OFF_LIMITS_SURVEYED=false

# Fills SECRET_PLACES with those paths and aibox's own, and with where each really is if a link leads there.
secret_places_load() {
	local known
	((${#SECRET_PLACES[@]} == 0)) || return 0
	for known in "${SECRET_PATHS[@]/#/"${HOME%/}"/}" "$CONFIG_DIR" "$DATA_DIR" "$STATE_DIR" "$RUN_DIR" /proc /dev; do
		identity_resolve "$known"
		SECRET_PLACES+=("$known")
		[[ ${RESOLVED[$known]} == "$known" ]] || SECRET_PLACES+=("${RESOLVED[$known]}")
	done
}

path_is_secret() {
	local known
	# shellcheck disable=SC2053 # A pattern.
	if [[ ${1##*/} == $SECRET_NAMES ]]; then return 0; fi
	secret_places_load
	for known in "${SECRET_PLACES[@]}"; do
		if [[ $1/ == "$known"/* ]]; then return 0; fi
	done
	return 1
}

# off_limits_find_writer VARIABLE PATH: a folder in which a box can write, and so change or redirect the path; or nothing.
# Dotfiles are often links into a repository. A guest that had it could point such a link at any file of the user's.
off_limits_find_writer() {
	local off_limits_folder
	printf -v "$1" ''
	identity_resolve "$2"
	# No box may write in a dot-folder of the home, so the usual case needs no look at the boxes.
	if [[ ${RESOLVED[$2]} == "$2" && $2 == "$HOME"/.* ]]; then return 0; fi
	if ! $OFF_LIMITS_SURVEYED; then
		vet_load_other_boxes ''
		OFF_LIMITS_SURVEYED=true OFF_LIMITS_FOLDERS=("${OTHER_FOLDERS[@]}")
	fi
	for off_limits_folder in "${OFF_LIMITS_FOLDERS[@]}"; do
		if folder_steers "$off_limits_folder" "$2" || folders_overlap "$off_limits_folder" "$2"; then
			printf -v "$1" '%s' "$off_limits_folder"
			return 0
		fi
	done
}

# off_limits_find_obstacle VARIABLE PATH: why a box must not get that file or folder; or nothing.
off_limits_find_obstacle() {
	local off_limits_writer off_limits_real
	off_limits_find_writer off_limits_writer "$2"
	identity_resolve "$HOME"
	off_limits_real=${RESOLVED[$2]}
	if path_is_secret "$2" || path_is_secret "$off_limits_real"; then
		printf -v "$1" 'it usually holds logins or keys'
	elif [[ -n $off_limits_writer ]]; then
		printf -v "$1" 'it leads into %s, which a box can write' "$off_limits_writer"
	elif [[ ${RESOLVED[$HOME]}/ == "${off_limits_real%/}"/* ]]; then
		printf -v "$1" 'it is your whole home'
	else
		printf -v "$1" ''
	fi
}
