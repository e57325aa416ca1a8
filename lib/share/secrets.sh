# Finding the files in a box's folders that seem to hold secrets, so that the user can hide them. Needs config_load.

use settings/kinds settings/read share/hide

# secrets_find PATHS_ARRAY NAMES_ARRAY: the paths, to be shown, and the entries that would hide them. A guest may have
# chosen the names, so whatever is not plain in one becomes a "?", which matches that byte.
secrets_find() {
	local -n secret_paths=$1 secret_names=$2
	local path entries
	local -A seen=()
	config_list entries hide
	secret_names=()
	hide_search "$1" secrets "${entries[@]}" ||
		note "Not all the folders of box '$BOX' could be searched for secrets. Hide those that you know of: $(box_command hide add NAME)"
	for path in "${secret_paths[@]}"; do
		path=${path##*/}
		path=${path//[^A-Za-z0-9._@+=-]/?}
		[[ -n ${seen[$path]-} ]] || secret_names+=("$path")
		seen[$path]=1
	done
	hide_shorten "$1"
}

# secrets_hide_command NAME...
secrets_hide_command() {
	local name words=()
	for name; do words+=("$(quoted "$name")"); done
	if [[ " $*" == *' -'* ]]; then words=(-- "${words[@]}"); fi
	box_command hide add "${words[@]}"
}

secrets_mark_told() {
	{ mkdir -p -- "$BOX_DATA" && : >"$BOX_DATA/secrets.told"; } 2>/dev/null || true
}

# For a box that was made without the question. Its settings stay as they are.
secrets_tell_once() {
	local paths names
	if [[ -e $BOX_DATA/secrets.told ]] || ! box_gets long-life; then return 0; fi
	secrets_find paths names
	((${#names[@]} == 0)) || note "These files seem to hold secrets, and an agent in box '$BOX' can read them:" "${paths[@]}" \
		"to hide them: $(secrets_hide_command "${names[@]}")"
	secrets_mark_told
}
