# Setup's answers. Each is checked as it is given, and none reaches the settings until all have passed.
# Meanwhile a draft holds them, so that a setup that was stopped asks only the rest.

use base/folders base/lines settings/boxes settings/read vm/disk-record box/change-settings

declare -gA ANSWERS=()
# All but the share, which is one box's own.
ANSWERS_FOR_NEW_BOXES=(distro memory cpus disk harnesses network)

answers_draft() {
	printf '%s' "$STATE_DIR/setup-answers/$BOX"
}

# settings_give KEY FILE [FILE]: whether the key is written in one of them.
settings_give() {
	local given
	given=$(config_helper given "${@:2}") || exit
	has_line "$given" "$1"
}

is_answered() {
	[[ -n ${ANSWERS[$1]+set} ]] || settings_give "$1" "$GLOBAL_CONFIG" "$BOX_CONFIG"
}

# answer_in_force VARIABLE FILE KEY: the value for the box with that file, in a form that can be set.
answer_in_force() {
	local in_force
	in_force=$(config_helper text "$GLOBAL_CONFIG" "$2" "$3")
	if [[ $3 == harnesses ]]; then in_force="[${in_force//$'\n'/,}]"; fi
	printf -v "$1" '%s' "$in_force"
}

# answer_check KEY VALUE: dies unless the box could have that setting. The share is made by a later step.
answer_check() (
	local candidate
	if [[ $1 == share ]]; then share_check "$2"; fi
	candidate=$(mktemp)
	trap 'rm -f -- "$candidate"' EXIT
	config_helper edit "$GLOBAL_CONFIG" "$BOX_CONFIG" set "$1" "$2" >"$candidate"
	config_check_box "$GLOBAL_CONFIG" "$candidate" planned
)

# answer_take KEY VALUE: for one that has passed. A later setup may be typed in another folder.
answer_take() {
	ANSWERS[$1]=$2
	if [[ $1 == share ]]; then ANSWERS[share]=$(config_normalise share "$2"); fi
}

answers_print() {
	local key
	printf '%s\0' version 1
	for key in "${!ANSWERS[@]}"; do printf '%s\0' "$key" "${ANSWERS[$key]}"; done
}

answers_keep_draft() {
	write_file "$(answers_draft)" answers_print
}

# An answer that no longer passes is dropped, and so is asked for again.
answers_resume() {
	local draft key value status
	draft=$(answers_draft)
	[[ -f $draft ]] || return 0
	while IFS= read -rd '' key && IFS= read -rd '' value; do
		[[ " share ${ANSWERS_FOR_NEW_BOXES[*]} " == *" $key "* && -z ${ANSWERS[$key]+set} ]] || continue
		attempt status answer_check "$key" "$value" </dev/null
		if ((status == 0)); then ANSWERS[$key]=$value; else warn "your earlier answer for $key was dropped"; fi
	done <"$draft"
}

# Version 0.1.0 saved setup's answers for the box 'default' alone, so a new box takes them from there. An open network
# is not taken, since the user may have opened it later for that box only.
answers_take_from_default_box() {
	local file=$CONFIG_DIR/boxes/default.yaml key value keys=()
	if [[ $BOX == default || ! -f $file ]] || disk_has_record; then return 0; fi
	for key in "${ANSWERS_FOR_NEW_BOXES[@]}"; do
		is_answered "$key" || keys+=("$key")
	done
	for key in "${keys[@]}"; do
		settings_give "$key" "$file" || continue
		answer_in_force value "$file" "$key"
		[[ $value == open ]] || ANSWERS[$key]=$value
	done
}

# For a box that is made without setup's questions.
answers_inherit() {
	answers_take_from_default_box
	answers_save_for_box
	((${#ANSWERS[@]} == 0)) || note "Box '$BOX' starts with these settings of box 'default': ${!ANSWERS[*]}"
}

answers_save_for_box() {
	local key
	for key in share "${ANSWERS_FOR_NEW_BOXES[@]}"; do
		[[ -z ${ANSWERS[$key]+set} ]] || config_change --planned "$BOX_CONFIG" set "$key" "${ANSWERS[$key]}"
	done
}

# answer_spare_box NAME KEY VALUE: a box that inherits the key keeps what it has now.
answer_spare_box() (
	local old
	box_paths "$1"
	if settings_give "$2" "$BOX_CONFIG"; then return 0; fi
	answer_in_force old "$BOX_CONFIG" "$2"
	if [[ $old == "$3" ]]; then return 0; fi
	config_change "$BOX_CONFIG" set "$2" "$old"
	note "Box '$BOX' keeps its $2: $old"
)

# answers_make_defaults KEY...: moves them from the box's file to that of all boxes.
answers_make_defaults() {
	local key value name others
	config_target "$GLOBAL_CONFIG" >/dev/null
	others=$(lasting_box_names)
	for key; do
		answer_in_force value "$BOX_CONFIG" "$key"
		for name in $others; do answer_spare_box "$name" "$key" "$value"; done
		config_change "$GLOBAL_CONFIG" set "$key" "$value"
		config_change "$BOX_CONFIG" unset "$key"
	done
}

# The answers for a second box, such as an open network, are meant for that box alone.
answers_are_for_new_boxes() {
	[[ $BOX == default || $(lasting_box_names) == "$BOX" ]]
}

answers_save() {
	local key keys=() status
	answers_save_for_box
	for key in "${ANSWERS_FOR_NEW_BOXES[@]}"; do
		[[ -z ${ANSWERS[$key]+set} ]] || keys+=("$key")
	done
	if ((${#keys[@]})) && answers_are_for_new_boxes; then
		attempt status answers_make_defaults "${keys[@]}"
		if ((status == 0)); then
			note "New boxes also start with these settings: ${keys[*]}. To change that: aibox config edit --global"
		else
			warn "the answers are saved for box '$BOX', and not as the defaults of new boxes" 'to set those: aibox config edit --global'
		fi
	fi
	rm -f -- "$(answers_draft)"
	config_load
}

# share_check TEXT: dies unless it is a folder or can be made, so that this shows before an image is built.
share_check() {
	local share existing
	share=$(config_normalise share "$1") || exit
	[[ $share == /* ]] || return 0
	nearest_existing existing "$share"
	[[ -d $existing ]] || die "$existing is a file, and the share must be a folder" 'choose another folder'
	[[ $existing == "$share" || -w $existing ]] || die "cannot make $share: you may not write in $existing" 'choose another folder'
}
