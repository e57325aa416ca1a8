# The options that make a workspace, for "aibox run -w" and "aibox workspace create".

use base/options settings/kinds settings/read fork/record fork/repository workspace/make

WORKSPACE_NAME_FORM='^[A-Za-z0-9][A-Za-z0-9._-]{0,39}$'

# workspace_check_request NAME
workspace_check_request() {
	[[ $1 =~ $WORKSPACE_NAME_FORM && $1 != *@(..*|.|.lock) ]] ||
		usage_error "'$1' is not a workspace's name: use 1 to 40 of A-Z, a-z, 0-9, '.', '_' and '-', as in a branch's"
	[[ ! ${1#@(task|ws)-} =~ $FORK_ID_FORM ]] || usage_error "'$1' has the form of an ID, so it cannot be a workspace's name"
	[[ -n ${OPTIONS['--from']-HEAD} ]] || usage_error '--from needs a value'
	if has_option --dirty && has_option --from; then usage_error '--dirty builds on HEAD, so it does not go with --from'; fi
	fork_find_repository _ "$CALLER_DIR"
}

# workspace_create NAME: called in the project's box.
workspace_create() {
	local repository
	box_gets long-life || die "box '$BOX' is a copy of another itself" "name the project's: aibox -b NAME run -w $1"
	config_load
	fork_find_repository repository "$CALLER_DIR"
	workspace_make "$1" "$repository" "${OPTIONS['--from']-HEAD}" "${OPTIONS['--dirty']-false}" "${OPTIONS['--locked']-false}"
}

# For a workspace that exists. The very command that made it may be given again, to resume it.
workspace_refuse_start_options() {
	if has_option --from && [[ ${OPTIONS['--from']} != "${FORK[from]}" ]]; then
		die "$FORK_WORDS exists, and started from ${FORK[from]}" "bring other commits in: aibox workspace sync ${FORK[title]} --from REF"
	fi
	if has_option --locked && ! box_is_locked; then die "$FORK_WORDS exists, and is not locked" 'choose another name'; fi
	if has_option --dirty; then note "${FORK_WORDS^} exists, so it does not get your uncommitted work."; fi
}
