# A box file: a box's settings and set-up scripts, to hand to someone else. It may come from a repository, so it is
# hostile: it is copied once, checked, shown and asked about, and only the copy is used.

use base/lines base/text settings/read share/mounts share/safety net/presets home/off-limits home/setup-scripts box/change-settings
use setup/new-box

BOX_FILE_BYTES=$((1 << 20))
# No other key may come in. A folder, a provider's address or a mirror would let the file reach the user's files or keys.
BOX_FILE_KEYS='["distro", "memory", "disk", "harnesses", "packages", "guest-only", "watch", "allow", "services", "env", "hide", "allow-private", "network", "git"]'

# Prints the current box's file. Needs config_load.
box_file_print() {
	local file files scripts='' text
	setup_scripts_require
	config_list files setup
	for file in "${files[@]}"; do
		text=$(text_decode <"$file")
		if grep -qE -e "$SECRET_TEXT|://[^/ ]*:[^/ \$]+@" <<<"$text"; then
			die "the set-up script $file seems to hold a key or a password" "have it read that from a variable: $(box_command config add env NAME)"
		fi
		if [[ $text == *"${HOME%/}"/* && ${HOME%/} != /home/agent ]]; then
			die "the set-up script $file names $HOME, which is a path of this computer" 'write $HOME or ~ for the home in the box'
		fi
		scripts+=$(jq -Rc --arg name "${file##*/}" -n '{name: ($name | gsub("^[^A-Za-z0-9]|[^A-Za-z0-9._-]"; "_")), lines: [inputs]}' <<<"$text")
	done
	config_json | jq --argjson keys "$BOX_FILE_KEYS" --slurpfile scripts <(printf '%s' "$scripts") '{
		"aibox-box": 1,
		settings: (with_entries(select((.key | IN($keys[])) and (.value | length > 0)))
			| (.memory, .disk) |= "\(. / 1048576)M" | .env |= (. // [] | map(select(contains("=") | not)))
			| .services |= (. // {} | map_values(del(.lan))) | with_entries(select(.value | length > 0))),
		setup: $scripts}'
}

# Says what the current box has that its file lacks. Needs config_load.
box_file_tell_omissions() {
	local key entry entries left=()
	for key in mounts dotfiles ca-certs claude.mcp apis mcp; do
		[[ ${CONFIG[$key.#]:-0} == 0 ]] || left+=("$key")
	done
	config_list entries env
	for entry in "${entries[@]}"; do
		if [[ $entry == *=* ]]; then left+=("the variable ${entry%%=*}"); fi
	done
	((${#left[@]} == 0)) || note 'These are left out, since they name your files or may be secret:' "${left[@]}"
}

# box_file_copy FILE COPY: dies unless it has the right shape. Its content is not quoted, since a link could lead to a secret.
box_file_copy() {
	local fault
	[[ -f $1 && -r $1 ]] || die "cannot read $1" 'name a file that "aibox box export" wrote'
	head -c $((BOX_FILE_BYTES + 1)) -- "$1" | text_decode >"$2"
	(($(stat -c %s -- "$2") <= BOX_FILE_BYTES)) || die "$1 is larger than a box file may be (1 MiB)"
	fault=$(jq -rs --argjson keys "$BOX_FILE_KEYS" 'if length == 1 and (.[0]["aibox-box"] | type) == "number" then .[0] else error end
		| (keys - ["aibox-box", "settings", "setup"] + (.settings | keys - $keys)) as $unknown
		| if .["aibox-box"] != 1 then "was written by a newer aibox"
		elif $unknown != [] then "has what a box file may not set: \($unknown | join(", "))"
		elif (.settings | tojson | length) > 16384 then "has more than 16 KiB of settings"
		elif any(.settings.services[]?; objects | has("lan")) then "has what a box file may not set: a service on the LAN"
		elif all(.settings.services // {} | .[]; keys - ["port", "guest-port"] == []) and all(.setup[]; (.name | test("\\A[A-Za-z0-9_][A-Za-z0-9._-]{0,99}\\z")) and (.lines | type == "array" and all(type == "string")))
			then "" else error end' "$2" 2>/dev/null) || fault='is not a box file'
	[[ -z $fault ]] || die "$1 $fault" 'have it written again: aibox box export FILE'
}

# box_file_unpack COPY DRAFT: the settings go to the draft, and the scripts beside the box's disks.
box_file_unpack() {
	local key value index names script scripts=()
	echo 'version: 1' >"$2"
	while read -r key value; do
		draft_edit "$2" set "$key" "$value"
	done < <(jq -r '.settings | to_entries[] | "\(.key) \(.value | if type == "string" then gsub("\\s"; " ") else tojson end)"' "$1")
	mapfile -t names < <(jq -r '.setup[].name' "$1")
	for index in "${!names[@]}"; do
		script=$BOX_DATA/setup/$((index + 1))/${names[index]}
		write_file "$script" jq -r --argjson index "$index" '.setup[$index].lines[]' "$1"
		scripts+=("$script")
	done
	((${#scripts[@]} == 0)) || draft_edit "$2" set setup "$(jq -nc '$ARGS.positional' --args "${scripts[@]}")"
}

# box_file_show DRAFT: from its loaded settings, and not from the file's own words. What grants most comes last,
# next to the question, where a long script cannot scroll it away.
box_file_show() {
	local key keys value entry entries
	local -A meaning=(
		[network]="'open' is the whole internet" [allow]='hosts that it can reach; 127.0.0.1 is this computer'
		['allow-private']='hosts on your own network that it can reach' [env]='a name alone gives it your value of that variable'
		[hide]='names that it cannot see; one with "!" it sees, whatever your own list says'
		[services]='ports that it gets on this computer' [git]='repositories that it reaches with your git login'
	)
	config_list entries setup
	for entry in "${entries[@]}"; do note "The script ${entry##*/} runs in the box:" "$(sed 's/^/| /' -- "$entry" | tr '\0' '?')"; done
	keys=$(config_helper given "$1")
	for key in $(jq -nr "${BOX_FILE_KEYS}[]"); do
		has_line "$keys" "$key" || continue
		value=$(config_helper text '' "$1" "$key")
		if [[ -n ${meaning[$key]-} ]]; then note "$key (${meaning[$key]}):" "$value"; else note "$key: ${value//$'\n'/, }"; fi
	done
	config_list entries allow
	preset_warn "${entries[@]}"
}

box_file_fill() {
	local copy=$BOX_DATA/box-file draft=$BOX_DATA/settings.yaml
	mkdir -p -- "$BOX_DATA"
	box_file_copy "$1" "$copy"
	box_file_unpack "$copy" "$draft"
	draft_edit "$draft" set share "$2"
	config_load '' "$draft"
	mounts_load
	vet_mounts planned
	note "$1 gives box '$BOX' these, besides the settings of all your boxes:"
	box_file_show "$draft"
	confirm "Make box '$BOX' with all of that?" || die 'nothing was made'
	config_locked config_replace "$BOX_CONFIG" planned cat -- "$draft"
	rm -- "$copy" "$draft"
}

# box_create_from FILE SHARE: makes the current box. A file that is refused leaves nothing behind.
box_create_from() {
	box_make_or_remove "$2" box_file_fill "$@"
	box_complete
}
