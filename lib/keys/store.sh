# The secrets that pay for models or open other APIs, shared by all boxes. Each is a file in KEYS_DIR whose first line
# is "aibox-secret 1 KIND" and whose rest is the content:
#
#   PROVIDER      kind "key", or "command" for one that prints the key
#   claude.login  kind "token": the Claude subscription
#   claude.payer  kind "choice": "key" or "subscription", for when there are both

use settings/read

KEYS_DIR=$DATA_DIR/keys
PROVIDER_NAME_FORM='^[a-z0-9][a-z0-9_-]{0,39}$'
SECRET_MAX_BYTES=4000
SUBSCRIPTION_HOST=api.anthropic.com:443

key_is_set() {
	[[ $1 =~ $PROVIDER_NAME_FORM && -f $KEYS_DIR/$1 ]]
}

# model_providers ARRAY: those of the loaded settings, without the brokered APIs.
model_providers() {
	local -n model_names=$1
	local model_name all_providers
	model_names=()
	config_list all_providers providers
	for model_name in "${all_providers[@]}"; do
		[[ ${CONFIG[providers.$model_name.api]} == http ]] || model_names+=("$model_name")
	done
}

key_names() {
	local file
	for file in "$KEYS_DIR"/*; do
		if key_is_set "${file##*/}"; then printf '%s\n' "${file##*/}"; fi
	done
}

# secret_save NAME KIND CONTENT. printf is built in, so the content is in no process's arguments.
secret_save() {
	write_file "$KEYS_DIR/$1" printf 'aibox-secret 1 %s\n%s\n' "$2" "$3"
}

# secret_load NAME: sets SECRET_KIND and SECRET, or fails. A file that is not in our format is named.
# shellcheck disable=SC2034 # Read by the callers.
secret_load() {
	local header fix
	SECRET_KIND='' SECRET=''
	[[ -f $KEYS_DIR/$1 ]] || return 1
	if { read -r header && IFS= read -r SECRET; } <"$KEYS_DIR/$1" && [[ $header == 'aibox-secret 1 '* ]]; then
		SECRET_KIND=${header##* }
		return 0
	fi
	case $1 in
	*.login) fix="aibox login ${1%.*}" ;;
	*.payer) fix="aibox login ${1%.*} --use key|subscription" ;;
	*) fix="aibox key set $1" ;;
	esac
	warn "$KEYS_DIR/$1 is damaged, or from a newer aibox" "save it again: $fix"
	return 1
}

# secret_ask WHAT: sets SECRET from a hidden prompt or stdin, without the space that a paste brings along.
secret_ask() {
	local limit=$((2 * SECRET_MAX_BYTES))
	use base/text
	if [[ -t 0 ]]; then
		secret_prompt "$1"
	elif IFS= read -r -d '' -n "$limit" SECRET < <(head -c "$((4 * limit))" | text_decode || printf '\0'); then
		die "the $1 is not text of at most $SECRET_MAX_BYTES bytes, so nothing was saved"
	fi
	[[ $SECRET == *[![:space:]]* ]] || die "no $1 was given, so nothing was saved" "paste it at the prompt, or pipe it in"
	[[ $SECRET =~ ^[[:space:]]*([[:graph:]]+)[[:space:]]*$ ]] ||
		die "the $1 has a space, a line break or a character outside ASCII in it, so nothing was saved" \
			"copy it again, by itself"
	SECRET=${BASH_REMATCH[1]}
	((${#SECRET} <= SECRET_MAX_BYTES)) || die "the $1 is longer than $SECRET_MAX_BYTES bytes, so nothing was saved"
}

# A secret that was copied from a narrow window arrives as several lines. All are read here, or the user's shell would
# run the later ones.
secret_prompt() {
	local more
	use base/text
	read -r -s -p "Paste the $1 (it stays hidden): " SECRET || true
	while read -r -s -t 0.2 more; do SECRET+=$more; done
	SECRET=$(printf '%s' "$SECRET$more" | text_decode)
	printf '\n' >&2
}

login_is_set() {
	[[ -f $KEYS_DIR/$1.login ]]
}

# login_token claude: prints the saved subscription token.
login_token() {
	secret_load "$1.login" || die "there is no usable $1 subscription token" "save one: aibox login $1"
	printf '%s\n' "$SECRET"
}

# Whether Claude Code runs on the saved token: it is all there is, or the user chose it over the key.
subscription_pays() {
	login_is_set claude || return 1
	key_is_set anthropic || return 0
	secret_load claude.payer && [[ $SECRET == subscription ]]
}

# provider_is_loopback URL: the config allows plain HTTP nowhere else.
provider_is_loopback() {
	[[ $1 =~ ^(http://|https://(localhost|127(\.[0-9]+){3}|\[::1\])([:/]|$)) ]]
}

# Prints HOST:PORT for each provider that the guest must reach only through the broker. Needs config_load.
keys_brokered_hosts() {
	local providers provider authority
	model_providers providers
	for provider in "${providers[@]}"; do
		key_is_set "$provider" || continue
		authority=${CONFIG[providers.$provider.upstream]-}
		if provider_is_loopback "$authority"; then continue; fi
		authority=${authority#https://}
		authority=${authority%%/*}
		authority=${authority,,}
		[[ $authority =~ :[0-9]+$ ]] || authority+=:443
		if [[ $authority == "$SUBSCRIPTION_HOST" ]] && subscription_pays; then continue; fi
		printf '%s\n' "$authority"
	done
}
