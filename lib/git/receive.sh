# Taking a push. git receive-pack faces the guest, confined to a scratch repository that borrows the
# mirror's objects. All that comes from that sandbox is the guest's: no unconfined git enters it.

use settings/read git/judge git/push git/remote git/rules

GATE_PUSH_BYTES=$((2 << 30))
GATE_PUSH_SECONDS=7200
GATE_REF_LIMIT=100
GATE_UPDATE_FORM='^([0-9a-f]{40} [0-9a-f]{40}|[0-9a-f]{64} [0-9a-f]{64}) [^[:space:][:cntrl:]]{1,250}$'

gate_make_scratch() {
	local scratch=$GATE_PUSH/scratch
	mkdir -p -- "$scratch"/{refs,objects/{info,pack}} "$GATE_PUSH"/objects/{info,pack}
	echo "../../../mirrors/${GATE_MIRROR##*/}/objects" >"$GATE_PUSH/objects/info/alternates"
	echo /mirror/objects >"$scratch/objects/info/alternates"
	echo 'ref: refs/heads/none' >"$scratch/HEAD"
	# The mirror's own settings hold its URL, which may hold a token.
	printf '[core]\nbare = true\nrepositoryFormatVersion = 1\nhooksPath = /scripts\n[extensions]\nobjectFormat = %s\n' \
		"$(git --git-dir "$GATE_MIRROR" rev-parse --show-object-format)" >"$scratch/config"
	printf '[receive]\nfsckObjects = true\nunpackLimit = 1\nautoGC = false\nmaxInputSize = %s\n' "$GATE_PUSH_BYTES" >>"$scratch/config"
	git --git-dir "$GATE_MIRROR" for-each-ref --format='%(objectname) %(refname)' >"$scratch/packed-refs"
	touch -d @0 -- "$scratch/objects"
}

# Starts git on the guest's connection, with its hook on FROM_HOOK and TO_HOOK.
gate_start_receiver() {
	local guest
	mkfifo -- "$GATE_PUSH"/{from,to}-hook
	exec {guest}<&0
	gate_confined --seconds "$GATE_PUSH_SECONDS" --write "$GATE_PUSH/scratch" /scratch --read "$GATE_MIRROR/objects" /mirror/objects \
		-- git receive-pack /scratch <&"$guest" 3>"$GATE_PUSH/from-hook" 4<"$GATE_PUSH/to-hook" &
	exec {guest}<&- {FROM_HOOK}<"$GATE_PUSH/from-hook" {TO_HOOK}>"$GATE_PUSH/to-hook"
}

# Fills GATE_UPDATES, or GATE_REFUSALS. Fails if git ended without asking.
gate_read_updates() {
	local line
	while IFS= read -r -n 1000 -u "$FROM_HOOK" line; do
		if [[ $line == end ]]; then
			((${#GATE_UPDATES[@]} + ${#GATE_REFUSALS[@]} > 0))
			return
		elif push_is_refused; then
			continue
		elif [[ ! $line =~ $GATE_UPDATE_FORM ]]; then
			push_refuse 'the name of a ref is not one that git allows, or is over the limit of 250 bytes'
		elif ((${#GATE_UPDATES[@]} == GATE_REF_LIMIT)); then
			push_refuse "it is over the limit of $GATE_REF_LIMIT refs"
		else
			push_add_update "$line"
		fi
	done
	return 1
}

# Copies the pack and its index out of the sandbox's reach, so that what is judged is what is sent.
# Links are followed only inside another sandbox. A push of commits that the remote has brings no pack.
gate_take_objects() {
	local suffix file
	for suffix in pack idx; do
		file=$GATE_PUSH/objects/pack/pack-push.$suffix
		gate_confined --seconds "$GATE_INSPECT_SECONDS" --read "$GATE_PUSH/scratch" /scratch -- \
			find /scratch/objects -path "*incoming-*/pack/pack-*.$suffix" -type f -exec cat {} + </dev/null |
			head -c "$((2 * GATE_PUSH_BYTES))" >"$file"
		[[ -s $file ]] || rm -- "$file"
	done
}

# gate_answer accept|refuse LINE...: git shows the lines to whoever pushed.
gate_answer() {
	local line
	for line in "${@:2}"; do
		printable line "${line//$'\n'/ }"
		printf 'say %s\n' "$line"
	done >&"$TO_HOOK"
	echo "$1" >&"$TO_HOOK"
}

gate_answer_refusals() {
	gate_log_refusals "$1"
	gate_answer refuse 'aibox: the push is refused, and nothing of it was sent:' "${GATE_REFUSALS[@]/#/  }" \
		"The rules are the user's: $(box_command git list)"
}

gate_answer_held() {
	use git/held
	gate_hold "$GATE_PUSH"
	if push_is_refused; then
		gate_answer_refusals "$1"
		return
	fi
	gate_log push "$1" held
	gate_answer refuse "aibox: the push is held as $GATE_ID, and goes out when the user approves it." \
		"git calls it rejected, but do not push again. Tell the user: $(box_command git pending "$GATE_ID")"
}

gate_decide() {
	# The rule may have changed while the objects arrived.
	config_load
	gate_admit push "$1" || push_refuse "$GATE_PROBLEM"
	if push_is_refused || ! gate_judge_names; then
		gate_answer_refusals "$1"
		return
	fi
	gate_take_objects
	if ! gate_judge_contents "$GATE_PUSH" </dev/null; then
		gate_answer_refusals "$1"
	elif gate_permits approve; then
		gate_answer_held "$1"
	elif gate_deliver "$GATE_PUSH"; then
		gate_log push "$1" sent
		gate_answer accept "${GATE_SERVER_WORDS[@]}"
	else
		gate_log push "$1" failed "$GATE_PROBLEM" "$GATE_DETAIL"
		gate_answer refuse "${GATE_SERVER_WORDS[@]}" "aibox: $GATE_PROBLEM; the user can see more: $(box_command git log)"
	fi
}

# gate_receive NAME: the guest's connection is stdin and stdout. The caller removes GATE_PUSH.
gate_receive() {
	[[ -d $BOX_DATA/gate/incoming ]] || mkdir -p -- "$BOX_DATA/gate/incoming"
	GATE_PUSH=$(mktemp -d -- "$BOX_DATA/gate/incoming/XXXXXXXX")
	gate_make_scratch
	gate_start_receiver
	local receiver=$!
	if gate_read_updates; then
		gate_decide "$1"
	elif [[ $(stat -c %Y -- "$GATE_PUSH/scratch/objects") != 0 ]]; then
		gate_log push "$1" refused 'its objects were damaged, cut short or over the limit of 2 GiB'
	fi
	exec {TO_HOOK}>&-
	wait "$receiver" || true
}
