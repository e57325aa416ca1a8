# shellcheck disable=SC2034 # HISTORY is read by the other libraries.
# The folder of the current box's history, and the jq functions that read its records.

HISTORY=

# Points HISTORY at the current box's, which lib/history/store.sh describes.
history_paths() {
	HISTORY=$BOX_DATA/history
}

# history_jq FILTER [JQ ARGUMENT...]: jq with the functions in lib/history/history.jq.
history_jq() {
	jq -L "$AIBOX_ROOT/lib/history" "include \"history\"; $1" "${@:2}"
}
