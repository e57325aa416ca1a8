# The current fork and its record, result.json, which docs/tasks.md describes. A fork is a task or a workspace: a box that
# starts as a copy of its project's disk, and holds a clone. The host names and writes every file in its folder:
#
#   result.bundle   the checked commits, as last collected
#   lfs/            the large files that those add, by their sums
#   .work/given/    what the guest is about to be given (lib/fork/confined-git.sh)
#   .work/base/     the objects of the commits that a result may build on
#   .work/out/      a result that is being checked

use base/records

# shellcheck disable=SC2034 # Read by the other libraries.
FORK_ID_FORM='^[0-9a-f]{8}$'
FORK_IS_WHOLE='[.id, .state, .box, .title, .limits, .host.created | type] == ["string", "string", "string", "string", "object", "number"]'

declare -gA FORK=()

# fork_paths ID FOLDER BOX NAME WORDS REMOVAL: NAME is the end of its branch, WORDS name it in messages, and REMOVAL is
# the command that gives it up.
# shellcheck disable=SC2034 # Read by the other libraries.
fork_paths() {
	FORK_ID=$1 FORK_DIR=$2 FORK_WORK=$2/.work FORK_BOX=$3 FORK_BRANCH=aibox/$4 FORK_WORDS=$5 FORK_REMOVAL=$6
	FORK=()
}

# fork_jq FILTER [JQ ARGUMENT...]: jq with the functions in lib/fork/fork.jq.
fork_jq() {
	jq -L "$AIBOX_ROOT/lib/fork" "include \"fork\"; $1" "${@:2}"
}

fork_is_readable() {
	# shellcheck disable=SC2034 # Read by records_jq.
	local records=("$FORK_DIR/result.json")
	[[ $(records_jq jq records "$FORK_IS_WHOLE" 'readable | length') == 1 ]]
}

# What the user can do about a record that cannot be read.
fork_advice() {
	if record_is_newer "$FORK_DIR/result.json"; then
		echo 'update this one: aibox update scripts'
	else
		echo "the files of $FORK_WORDS are kept; to remove them: $FORK_REMOVAL"
	fi
}

# fork_query FILTER [JQ ARGUMENT...]: on the record.
fork_query() {
	fork_jq "input | if .version == 1 and $FORK_IS_WHOLE then . else error(\"damaged\") end | $1" -n "${@:2}" "$FORK_DIR/result.json" 2>/dev/null ||
		die "$(record_fault "$FORK_DIR/result.json")" "$(fork_advice)"
}

# The fork's folder is the lock, since the user's commands also write the record of a task that is under way.
fork_update() (
	local folder text
	exec {folder}<"$FORK_DIR"
	flock "$folder"
	text=$(fork_query "$@") || exit
	write_file "$FORK_DIR/result.json" printf '%s\n' "$text"
)

# Fills FORK from the record.
fork_load() {
	local key value
	FORK=()
	while IFS= read -rd '' key && IFS= read -rd '' value; do FORK[$key]=$value; done < <(fork_query fields -j)
	[[ -n ${FORK[state]-} ]] || exit 1
}

# fork_state_is_active STATE: as is_active in lib/fork/fork.jq.
fork_state_is_active() {
	[[ $1 == @(queued|starting|running|collecting) ]]
}

fork_has_disk() {
	local layers=("$DATA_DIR/boxes/$FORK_BOX"/layers/*.qcow2)
	((${#layers[@]} > 0))
}
