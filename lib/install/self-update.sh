# aibox's own code, when it is a git checkout.

use share/user-env

CHECKOUT_FETCH_SECONDS=60

# The user's git, with their way of reaching a remote. A hook or an alias that called aibox has exported
# the variables that name its own repository, and those must not replace ours.
checkout_load_git() {
	local name
	caller_load_user_env
	for name in $(git rev-parse --local-env-vars); do
		[[ $name == GIT_CONFIG_@(COUNT|PARAMETERS) ]] || unset "USER_ENV[$name]"
	done
}

checkout_git() {
	as_caller git -C "$AIBOX_ROOT" "$@"
}

# checkout_compare: fetches, then sets CHECKOUT_HERE, and either CHECKOUT_THERE or CHECKOUT_PROBLEM.
# CHECKOUT_BEHIND and CHECKOUT_AHEAD count the commits that only one side has.
# shellcheck disable=SC2034 # Read by the callers.
checkout_compare() {
	local message
	CHECKOUT_HERE='' CHECKOUT_THERE='' CHECKOUT_PROBLEM=''
	checkout_load_git
	if [[ ! -e $AIBOX_ROOT/.git ]]; then
		CHECKOUT_PROBLEM="$AIBOX_ROOT is not a git checkout"
	elif ! message=$(checkout_git rev-parse --short HEAD 2>&1); then
		CHECKOUT_PROBLEM=${message%%$'\n'*}
	elif CHECKOUT_HERE=$message && ! checkout_git rev-parse '@{upstream}' >/dev/null 2>&1; then
		CHECKOUT_PROBLEM="the checkout in $AIBOX_ROOT follows no branch"
	elif ! message=$(as_caller /usr/bin/env GIT_TERMINAL_PROMPT=0 /usr/bin/timeout --foreground "$CHECKOUT_FETCH_SECONDS" \
		git -C "$AIBOX_ROOT" fetch --quiet 2>&1 </dev/null); then
		CHECKOUT_PROBLEM="git fetch failed: ${message:-no answer in $CHECKOUT_FETCH_SECONDS s}"
		CHECKOUT_PROBLEM=${CHECKOUT_PROBLEM%%$'\n'*}
	else
		CHECKOUT_THERE=$(checkout_git rev-parse --short '@{upstream}')
		CHECKOUT_BEHIND=$(checkout_git rev-list --count 'HEAD..@{upstream}')
		CHECKOUT_AHEAD=$(checkout_git rev-list --count '@{upstream}..HEAD')
	fi
}

# In a process of its own, since this one has loaded the old version's libraries.
checkout_build() {
	as_caller "$AIBOX_ROOT/aibox" setup helpers
}

# A file that git does not track, such as a harness of the user's own, is no obstacle.
checkout_refuse_changes() {
	local changed
	changed=$(checkout_git status --short --untracked-files=no)
	[[ -z $changed ]] ||
		die "the checkout in $AIBOX_ROOT has changes that are not committed:" "$(head -n 10 <<<"$changed")" \
			"commit them, or put them aside: git -C $(quoted "$AIBOX_ROOT") stash"
}

# Fast-forwards and rebuilds, or goes back to the commit that it found.
checkout_update() {
	local root status
	root=$(quoted "$AIBOX_ROOT")
	lock checkout 'the code of aibox'
	checkout_compare
	[[ -z $CHECKOUT_PROBLEM ]] || die "cannot update aibox: $CHECKOUT_PROBLEM" 'update it in the way that it was installed'
	checkout_refuse_changes
	if ((CHECKOUT_BEHIND == 0)); then
		# An earlier update may have been interrupted before its build.
		checkout_build
		return
	fi
	((CHECKOUT_AHEAD == 0)) ||
		die "the checkout in $AIBOX_ROOT has commits of its own, so it cannot be fast-forwarded" "merge them: git -C $root pull"
	checkout_git merge --quiet --ff-only '@{upstream}' >&2 || die "git could not move $AIBOX_ROOT, so nothing was changed"
	attempt status checkout_build
	((status != 0)) || return 0
	checkout_git reset --quiet --keep "$CHECKOUT_HERE"
	checkout_build
	die "the new version does not build, so aibox is back on $CHECKOUT_HERE" \
		"if it needs a new package: git -C $root pull --ff-only && $root/setup.sh"
}
