# How a feature plugs in: it adds a part, lib/FOLDER/NAME.KIND.sh, whose functions NAME_KIND_HOOK are called by that name.
# docs/contributing.md lists the kinds and their hooks. Parts of one kind are called in the order of their names.

# part_names ARRAY KIND: sorted here, since starting "sort" would slow "aibox status".
part_names() {
	local -n parts_sorted=$1
	local parts_name parts_place
	parts_sorted=()
	for parts_name in "$AIBOX_ROOT"/lib/*/*."$2".sh; do
		parts_name=${parts_name##*/}
		parts_name=${parts_name%%.*}
		parts_place=0
		while [[ ${parts_sorted[parts_place]-'~'} < $parts_name ]]; do parts_place=$((parts_place + 1)); done
		parts_sorted=("${parts_sorted[@]:0:parts_place}" "$parts_name" "${parts_sorted[@]:parts_place}")
	done
}

# part_has KIND NAME HOOK: loads the part, and tells whether it has that hook.
part_has() {
	local file=("$AIBOX_ROOT"/lib/*/"$2.$1".sh) library
	library=${file[0]#"$AIBOX_ROOT"/lib/}
	use "${library%.sh}"
	declare -F "${2//-/_}_$1_$3" >/dev/null
}

# part_call KIND NAME HOOK [ARGUMENT...]: does nothing if the part has no such hook.
part_call() {
	if part_has "$1" "$2" "$3"; then "${2//-/_}_$1_$3" "${@:4}"; fi
}

# parts_call KIND HOOK [ARGUMENT...]: for each part of that kind.
parts_call() {
	local parts_name parts_found
	part_names parts_found "$1"
	for parts_name in "${parts_found[@]}"; do part_call "$1" "$parts_name" "${@:2}"; done
}
