# The harnesses that this installation has. Each is a folder with an install script; docs/contributing.md lists its files.

declare -ga HARNESSES=()
declare -gA HARNESS_FOLDER=()

# A user of aibox 0.1.0 may have added one of their own directly under services/.
harnesses_find() {
	local folder
	for folder in "$AIBOX_ROOT"/services/{harness/,}*/install; do
		folder=${folder%/*}
		[[ -n ${HARNESS_FOLDER[${folder##*/}]-} ]] || HARNESSES+=("${folder##*/}")
		HARNESS_FOLDER[${folder##*/}]=$folder
	done
}
harnesses_find

# harness_has NAME FILE
harness_has() {
	[[ $1 =~ ^[a-z][a-z0-9-]*$ && -f ${HARNESS_FOLDER[$1]-/nonexistent}/$2 ]]
}

# harnesses_copy FOLDER: each as FOLDER/NAME. Guests' disks have links to /aibox/services/NAME, so that path is fixed.
harnesses_copy() {
	cp -R -- "${HARNESS_FOLDER[@]}" "$1/"
}
