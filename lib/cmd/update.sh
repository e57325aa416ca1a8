#: aibox update TARGET... [--all-boxes] [--yes]
#:
#: Update aibox, the guest's system, its kernel or a harness.
#:
#: Targets are taken one at a time, and each gets a line on stdout. One that fails
#: keeps its old version and does not hold back the rest. A stopped box is started
#: for it, then stopped again.
#:
#:   scripts       aibox itself, if it is a git checkout
#:   os            the guest's Debian packages, after a snapshot
#:   kernel        fetched and checked on the host, for the box's next start
#:   HARNESS       its newest version; HARNESS@VERSION names one, even an older
#:   all           all of these
#:
#:   --all-boxes   every box, and not just the current one
#:   --yes         restart a harness's web page once it is updated
#:
#:   aibox update claude os
#:   aibox update claude@2.1.357

use base/options base/progress base/versions settings/harness settings/harness-folders settings/read runtime/running
use image/kernel image/store vm/disk-record vm/link vm/state install/self-update install/updates box/lifecycle box/provision

KERNEL_FETCHED=$IMAGES_DIR/.kernel

cmd_update() {
	local all_boxes targets=() boxes=() name outcome scripts=false
	UPDATE_FAILED=false
	options_read '--all-boxes --yes' "$@"
	all_boxes=${OPTIONS['--all-boxes']-false}
	for name in "${OPERANDS[@]}"; do
		if [[ $name == scripts ]]; then scripts=true; else check_target "$name" && targets+=("$name"); fi
	done
	$scripts || ((${#targets[@]})) || usage_error 'name what to update, or "all"'
	((${#targets[@]} == 0)) || updates_choose_boxes boxes "$all_boxes"
	for name in "${boxes[@]}"; do
		attempt outcome update_box "$name" "$all_boxes" "${targets[@]}"
		((outcome == 0)) || UPDATE_FAILED=true
	done
	rm -rf -- "$KERNEL_FETCHED.$$"
	# Last, since the libraries that the others load would be from two versions.
	if $scripts || [[ " ${targets[*]} " == *' all '* && -e $AIBOX_ROOT/.git ]]; then attempt_target scripts update_scripts; fi
	! $UPDATE_FAILED
}

check_target() {
	if [[ $1 == *@* ]]; then
		harness_exists "${1%%@*}" || usage_error "only a harness takes a version, and '${1%%@*}' is not one"
		[[ ${1#*@} =~ $VERSION_FORM ]] || usage_error "'${1#*@}' is not a version"
	elif [[ $1 != os && $1 != kernel && $1 != all ]] && ! harness_exists "$1"; then
		reject_word target "$1" scripts os kernel all "${HARNESSES[@]}"
	fi
}

# attempt_target LABEL COMMAND...
attempt_target() {
	local outcome
	LABEL=$1
	attempt outcome "${@:2}"
	((outcome != 0)) || return 0
	UPDATE_FAILED=true
	report failed
}

report() {
	printf '%s: %s\n' "$LABEL" "$1"
}

update_scripts() {
	checkout_update
	if ((CHECKOUT_BEHIND == 0)); then
		report "$CHECKOUT_HERE is the newest"
		return
	fi
	report "$CHECKOUT_HERE -> $CHECKOUT_THERE"
	note 'A running box takes up the new scripts at its next start.'
}

# box_targets ALL_BOXES TARGET...: each once. With --all-boxes, a harness is meant where a box has it.
box_targets() {
	local target harnesses
	config_list harnesses harnesses
	for target in "${@:2}"; do
		case $target in
		all) printf '%s\n' os kernel "${harnesses[@]}" ;;
		os | kernel) echo "$target" ;;
		*) if ! $1 || harness_is_wanted "${target%%@*}"; then echo "$target"; fi ;;
		esac
	done | awk '!seen[$0]++'
}

# update_box NAME ALL_BOXES TARGET...
update_box() {
	local target chosen number=0 prefix='' was_running=false
	UPDATE_FAILED=false
	box_paths "$1"
	if $2; then prefix=$BOX/; fi
	lock "update-$BOX" "the updates of box '$BOX'"
	config_load
	if vm_running; then was_running=true; fi
	mapfile -t chosen < <(box_targets "${@:2}")
	for target in "${chosen[@]}"; do
		number=$((number + 1))
		((${#chosen[@]} == 1)) || progress_step "$number" ${#chosen[@]}
		case $target in
		os) attempt_target "${prefix}os" update_os ;;
		kernel) attempt_target "${prefix}kernel" update_kernel ;;
		*) attempt_target "$prefix${target%%@*}" update_harness "$target" ;;
		esac
	done
	if ! $was_running && vm_running; then stop_unless_used; fi
	! $UPDATE_FAILED
}

stop_unless_used() {
	use session/sessions
	lock_box
	[[ -n $(sessions_describe) ]] || vm_stop
}

die_unknown() {
	die "box '$BOX' cannot find the newest version of $1" "$(tail -n 5 -- "$BOX_LOGS/versions.log" | cut -c 1-200)" \
		"see what it may reach: $(box_command net list)"
}

# update_in_guest TARGET [VERSION]
update_in_guest() {
	run_logged "Updating $1" "$BOX_LOGS/update.log" "$(box_command update "$1")" \
		link_run 7200 "sudo /aibox/services/guest/update $*"
}

update_os() {
	provision_refuse_locked 'its packages cannot be updated'
	box_start
	updates_ask_guest os
	[[ -n $OS_PACKAGES ]] || die_unknown 'its packages'
	if ((OS_PACKAGES == 0)); then
		report 'all packages are the newest'
		return
	fi
	use history/snapshot
	snapshot_automatic update
	update_in_guest os
	report "$(counted "$OS_PACKAGES" package) updated"
}

update_harness() {
	local name=${1%%@*} have wanted
	provision_refuse_locked "$name cannot be updated in it"
	harness_is_wanted "$name" || die "$name is not in box '$BOX'" "add it: $(box_command setup "$name")"
	box_start
	if [[ $1 == *@* ]]; then updates_ask_guest --installed "$name"; else updates_ask_guest "$name"; fi
	have=${INSTALLED[$name]:--} wanted=${AVAILABLE[$name]-}
	if [[ $1 == *@* ]]; then wanted=${1#*@}; fi
	[[ -n $wanted ]] || die_unknown "$name"
	if [[ $wanted == "$have" ]] || { [[ $1 != *@* && $have != - ]] && ! version_is_newer "$wanted" "$have"; }; then
		if [[ $1 == *@* ]]; then report "$have is installed already"; else report "$have is the newest"; fi
		return
	fi
	update_in_guest "$name" "$wanted"
	report "${have/#-/none} -> $wanted"
	offer_web_restart "$name"
}

offer_web_restart() {
	harness_has "$1" service || return 0
	link_run 30 "systemctl is-active --quiet aibox-web@$1" </dev/null >/dev/null 2>&1 || return 0
	if confirm "The web page of $1 still runs the old version. Restart it?"; then
		"$AIBOX_ROOT/aibox" -b "$BOX" service restart "$1" >&2
	else
		note "To do it later: $(box_command service restart "$1")"
	fi
}

update_kernel() {
	local fetched=$KERNEL_FETCHED.$$ newest
	disk_exists || die "box '$BOX' has no disk yet" "make it: $(box_command start)"
	use install/kernel-fetch
	[[ -d $fetched ]] || kernel_fetch "$fetched"
	newest=$(kernel_version "$fetched")
	lock_box
	updates_kernel
	if version_is_newer "$newest" "$KERNEL_INSTALLED"; then
		kernel_offer "$fetched"
		report "$KERNEL_INSTALLED -> $newest, from the box's next start"
	else
		report "$KERNEL_INSTALLED is the newest"
	fi
}
