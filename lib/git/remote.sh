# shellcheck disable=SC2034
# The host's own git, with the user's login. It runs unconfined and a guest sets it off, so it works only
# in folders that no sandbox can write, and what it prints is not for the guest: it may hold a secret.
# All need gate_find_rule first. A failure leaves GATE_PROBLEM for the guest and GATE_DETAIL for the user.

use settings/company-proxy settings/read share/certificates share/user-env git/push

GATE_REMOTE_SECONDS=3600
GATE_PACK_LIMIT=50
declare -gA GATE_ENV=()

gate_cache_is_current() {
	local file
	[[ -f $1 && -d $BOX_DATA/gate/mirrors ]] || return 1
	for file in "$GLOBAL_CONFIG" "$CONFIG_DIR"/boxes/*.yaml "$BOX_RUN/host-env"; do [[ $1 -nt $file ]] || return 1; done
}

# The user's variables, without those that choose for git, and with the proxy and the authorities of the box's settings.
gate_print_environment() {
	local name
	host_env_load_user_env
	for name in "${!USER_ENV[@]}"; do
		[[ $name == GIT_* || ${name,,} == *_proxy ]] || printf '%s=%s\0' "$name" "${USER_ENV[$name]}"
	done
	[[ -z $COMPANY_PROXY ]] || printf '%s\0' {http,https}_proxy="$COMPANY_PROXY" "no_proxy=$COMPANY_NO_PROXY"
	[[ ${CONFIG['ca-certs.#']:-0} == 0 ]] || printf '%s\0' "GIT_SSL_CAINFO=$BOX_DATA/gate/ca.pem"
	printf '%s\0' LC_ALL=C GIT_TERMINAL_PROMPT=0 GIT_DEFAULT_REF_FORMAT=files GIT_HTTP_LOW_SPEED_LIMIT=1 GIT_HTTP_LOW_SPEED_TIME=300
}

# Fills GATE_ENV and writes the authorities. That takes longer than a fetch, so a running box keeps the result.
gate_prepare_login() {
	local cache=$BOX_RUN/gate.env entries entry
	company_proxy_load
	if gate_cache_is_current "$cache"; then
		mapfile -d '' entries <"$cache"
	else
		mkdir -p -- "$BOX_DATA/gate/mirrors"
		[[ ${CONFIG['ca-certs.#']:-0} == 0 ]] || write_file "$BOX_DATA/gate/ca.pem" certificates_print_all
		mapfile -d '' entries < <(gate_print_environment)
		wait "$!"
		if [[ -d $BOX_RUN ]]; then write_file "$cache" printf '%s\0' "${entries[@]}"; fi
	fi
	for entry in "${entries[@]}"; do GATE_ENV[${entry%%=*}]=${entry#*=}; done
}

# gate_host_git OUTPUT_FILE [--seconds N] ARGUMENT...: ssh and credential helpers leave daemons behind, which must
# hold no pipe, lock or connection of ours.
gate_host_git() (
	local descriptor seconds=$GATE_REMOTE_SECONDS
	exec </dev/null >"$1" 2>&1
	if [[ $2 == --seconds ]]; then seconds=$3 && shift 2; fi
	for descriptor in "/proc/$BASHPID/fd"/*; do
		descriptor=${descriptor##*/}
		((descriptor <= 2 || descriptor == 255)) || exec {descriptor}>&-
	done
	become_with GATE_ENV /usr/bin/timeout --foreground -k 5 "$seconds" git -c core.hooksPath=/dev/null -c fetch.unpackLimit=1 \
		-c gc.autoDetach=false -c maintenance.auto=false "${@:2}"
)

# gate_explain_failure OUTPUT_FILE: always fails.
gate_explain_failure() {
	local secret=${COMPANY_PROXY#*://}
	GATE_DETAIL=$(tail -n 20 -- "$1" | sed -E 's|://[^/ ]*@|://|g' | head -c 4000 | tr -d '\0')
	if [[ $secret == *@* ]]; then GATE_DETAIL=${GATE_DETAIL//"${secret%@*}"/***}; fi
	case $GATE_DETAIL in
	*'[remote rejected]'*) GATE_PROBLEM="$REMOTE_NAME rejected the push" ;;
	*'(stale info)'*) GATE_PROBLEM="a branch has just moved on $REMOTE_NAME; fetch, then push again" ;;
	*'No space left'*) GATE_PROBLEM="the host's disk is full; the user can see what takes its space: aibox disk" ;;
	*'Host key verification'*) GATE_PROBLEM="the host does not know the SSH key of $REMOTE_HOST" ;;
	*certificate*) GATE_PROBLEM="the host does not trust the certificate of $REMOTE_HOST" ;;
	*'CONNECT tunnel'* | *'from proxy'* | *'resolve proxy'*) GATE_PROBLEM="the host's proxy did not connect it to $REMOTE_HOST" ;;
	*'Authentication failed'* | *'could not read '[UP]* | *'Permission denied'* | *'error: 40'[13]*)
		GATE_PROBLEM="the host has no login that $REMOTE_NAME accepts"
		;;
	*'not found'* | *'does not appear to be'*) GATE_PROBLEM="$REMOTE_NAME does not exist, or the host's login cannot see it" ;;
	*[Cc]onnect* | *resolve*) GATE_PROBLEM="the host cannot reach $REMOTE_HOST" ;;
	*) GATE_PROBLEM="the host's git failed on $REMOTE_NAME" ;;
	esac
	return 1
}

gate_lock_mirror() {
	lock "gate-$BOX-${GATE_MIRROR##*/}" "the copy of $REMOTE_NAME"
}

gate_unlock_mirror() {
	unlock "gate-$BOX-${GATE_MIRROR##*/}"
}

gate_clone_mirror() {
	rm -rf -- "$GATE_MIRROR=new"
	gate_host_git "$1" clone --bare --quiet --template= -- "$REMOTE_URL" "$GATE_MIRROR=new" &&
		mv -T -- "$GATE_MIRROR=new" "$GATE_MIRROR"
}

# Updates the mirror's HEAD. A fetch does not tell which branch is the default, and asking costs a second connection, so
# this is done rarely.
gate_follow_default_branch() {
	local branch
	gate_host_git "$1" --git-dir "$GATE_MIRROR" ls-remote --symref -- "$REMOTE_URL" HEAD || return
	branch=$(sed -n 's|^ref: \(refs/heads/.*\)\tHEAD$|\1|p' -- "$1")
	[[ -z $branch ]] || gate_host_git "$1" --git-dir "$GATE_MIRROR" symbolic-ref HEAD "$branch"
}

gate_fetch_mirror() {
	local output=$1 busy=$GATE_MIRROR/aibox-busy packs
	# A git that was killed leaves locks, which would stop each later one.
	if [[ -s $busy ]]; then find "$GATE_MIRROR" -type f \( -name '*.lock' -o -name 'tmp_*' \) -delete; fi
	echo busy >"$busy" || return
	gate_host_git "$output" --git-dir "$GATE_MIRROR" fetch --prune --no-tags --no-recurse-submodules --no-write-fetch-head \
		-- "$REMOTE_URL" '+refs/heads/*:refs/heads/*' '+refs/tags/*:refs/tags/*' || return
	# The fetch printed nothing if nothing changed, and the upkeep is then skipped.
	if [[ -s $output ]]; then
		packs=("$GATE_MIRROR"/objects/pack/*.pack)
		((${#packs[@]} <= GATE_PACK_LIMIT)) || gate_host_git "$output" --git-dir "$GATE_MIRROR" gc --quiet || true
		gate_host_git "$output" --git-dir "$GATE_MIRROR" rev-parse --verify HEAD || gate_follow_default_branch "$output" || return
	fi
	if [[ $BOX_RUN/mounts -nt $GATE_MIRROR/HEAD ]]; then
		gate_follow_default_branch "$output" && touch -- "$GATE_MIRROR/HEAD" || return
	fi
	: >"$busy"
}

# Makes the mirror what the remote is now. An old copy is never served in its place.
gate_refresh() {
	local output=$GATE_MIRROR=output step=gate_fetch_mirror status=0
	gate_lock_mirror
	[[ -d $GATE_MIRROR ]] || step=gate_clone_mirror
	"$step" "$output" || gate_explain_failure "$output" || status=1
	gate_unlock_mirror
	return "$status"
}

# gate_deliver PUSH_FOLDER: sends GATE_UPDATES, all or none, and only over the commits that were judged.
# Sets GATE_SERVER_WORDS to what the server itself said.
gate_deliver() {
	local update old new ref options=() refspecs=() status=0
	for update in "${GATE_UPDATES[@]}"; do
		read -r old new ref <<<"$update"
		[[ $old == *[!0]* ]] || old=
		options+=("--force-with-lease=$ref:$old")
		# Git would first try a bare ID as the name of a branch, which a guest could have pushed.
		refspecs+=("$new^{commit}:$ref")
	done
	((${#refspecs[@]} == 1)) || options+=(--atomic)
	GATE_ENV[GIT_OBJECT_DIRECTORY]=$1/objects
	gate_host_git "$1/output" --git-dir "$GATE_MIRROR" push --porcelain --no-verify \
		--no-follow-tags --recurse-submodules=no "${options[@]}" -- "$REMOTE_URL" "${refspecs[@]}" || status=1
	unset 'GATE_ENV[GIT_OBJECT_DIRECTORY]'
	mapfile -t -n 100 GATE_SERVER_WORDS < <(sed -En 's/ +$//; s/^remote: /server: /p
		s/^!\t[^:]*:refs\/heads\/(.*)\t\[remote rejected\]/server: \1/p' -- "$1/output" | cut -c 1-1000)
	((status == 0)) || gate_explain_failure "$1/output"
}
