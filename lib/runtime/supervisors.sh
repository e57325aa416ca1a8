# Running a box's two supervisors, "vm" and "tunnel" (services/host): as systemd user units
# where the user has a manager, else as plain background processes.

use settings/kinds runtime/markers

UNITS_DIR=$USER_CONFIG_DIR/systemd/user

# manager_systemctl RUNTIME_FOLDER ARGUMENT...: talks to the systemd user manager that has that XDG_RUNTIME_DIR.
manager_systemctl() {
	XDG_RUNTIME_DIR=$1 systemctl --user --no-pager "${@:2}"
}

user_systemctl() {
	manager_systemctl "${XDG_RUNTIME_DIR-}" "$@"
}

have_user_systemd() {
	have systemctl && [[ -S ${XDG_RUNTIME_DIR-}/systemd/private ]] && user_systemctl show --property=Version >/dev/null 2>&1
}

unit_environment() {
	local value=${2//\\/\\\\}
	value=${value//\"/\\\"}
	value=${value//$'\n'/\\n}
	printf 'Environment="%s=%s"\n' "$1" "${value//%/%%}"
}

# The template, with where this installation and this user's files are.
unit_text() {
	printf '%s\n\n[Service]\n' "$(<"$AIBOX_ROOT/services/host/aibox-$1@.service")"
	unit_environment AIBOX_ROOT "$AIBOX_ROOT"
	unit_environment HOME "$HOME"
	unit_environment XDG_CONFIG_HOME "$USER_CONFIG_DIR"
	unit_environment XDG_DATA_HOME "$USER_DATA_DIR"
	unit_environment XDG_STATE_HOME "$USER_STATE_DIR"
}

unit_is_current() {
	local file=$UNITS_DIR/aibox-$1@.service
	[[ -f $file && $(<"$file") == "$(unit_text "$1")" ]]
}

# Whether the user's systemd manager reads its units from this home. Under another HOME than the login's, units of these
# names belong to other boxes.
units_are_ours() {
	have_user_systemd &&
		[[ $(user_systemctl show --property=FragmentPath --value aibox-vm@default.service) -ef $UNITS_DIR/aibox-vm@.service ]]
}

units_install() {
	local role changed=false
	have_user_systemd || return 0
	for role in vm tunnel; do
		if unit_is_current "$role"; then continue; fi
		write_file "$UNITS_DIR/aibox-$role@.service" unit_text "$role"
		changed=true
	done
	if $changed; then user_systemctl daemon-reload; fi
}

# Predicts whether supervisor_choose will pick systemd, without installing the units.
units_will_run_box() {
	box_gets units && have_user_systemd && { [[ ! -e $UNITS_DIR/aibox-vm@.service ]] || units_are_ours; }
}

# succeeds_in_unit SCRIPT: a unit has the groups that its manager started with, and not the caller's.
succeeds_in_unit() {
	systemd-run --user --quiet --collect --service-type=oneshot --description='aibox: a probe' /bin/sh -c "$1" &>/dev/null
}

# Decides between systemd and background processes. That is done at each start, and holds until the box stops.
supervisor_choose() {
	local status=1
	if box_gets units; then attempt status units_install; fi
	if ((status == 0)) && units_are_ours; then echo systemd; else echo process; fi >"$BOX_RUN/supervisor"
	printf '%s\n' "${XDG_RUNTIME_DIR-}" >"$BOX_RUN/manager"
}

supervised_by_systemd() {
	[[ -f $BOX_RUN/supervisor && $(<"$BOX_RUN/supervisor") == systemd ]]
}

# box_manager VARIABLE: the runtime folder of the manager that started the box, which a command from cron or su does
# not have in its environment. Fails if systemd does not run the box.
box_manager() {
	supervised_by_systemd || return 1
	if [[ -s $BOX_RUN/manager ]]; then IFS= read -r "$1" <"$BOX_RUN/manager"; else printf -v "$1" '%s' "${XDG_RUNTIME_DIR-}"; fi
}

# A supervisor that inherited our pipes would keep them open, and whoever reads our output would wait for it to end.
close_inherited_descriptors() {
	local descriptor
	for descriptor in "/proc/$BASHPID/fd"/*; do
		descriptor=${descriptor##*/}
		((descriptor <= 2)) || exec {descriptor}>&-
	done
}

# supervisor_start vm|tunnel: returns once it has recorded itself.
supervisor_start() {
	local manager
	if box_manager manager; then
		manager_systemctl "$manager" reset-failed "aibox-$1@$BOX.service" 2>/dev/null || true
		manager_systemctl "$manager" restart "aibox-$1@$BOX.service" ||
			die "systemd could not start aibox-$1@$BOX" "see why: systemctl --user status aibox-$1@$BOX"
	else
		rm -f -- "$BOX_RUN/$1.pid"
		(
			close_inherited_descriptors
			cd /
			# The environment of a unit, so that both ways behave alike. The caller's PATH may lead into a share.
			exec env -i PATH=/usr/local/bin:/usr/bin:/bin HOME="$HOME" XDG_RUNTIME_DIR="${XDG_RUNTIME_DIR-}" XDG_CONFIG_HOME="$USER_CONFIG_DIR" \
				XDG_DATA_HOME="$USER_DATA_DIR" XDG_STATE_HOME="$USER_STATE_DIR" \
				env --default-signal setsid --fork "$AIBOX_ROOT/services/host/$1" "$BOX"
		) </dev/null >/dev/null 2>&1
	fi
	wait_until 120 supervisor_has_started "$1" || die "the box's $1 process did not start" "see why: $(box_command logs "$1")"
}

supervisor_has_started() {
	process_alive "$1" || marker_is_set failure || [[ ! -d $BOX_RUN ]]
}

# Has the tunnel look at its doors and relays now, by ending its tick. A signal to the tunnel itself could end it: bash 5.2
# exits if a trap falls due between two command substitutions.
tunnel_wake() {
	local pid
	if process_id pid tunnel/tick; then kill "$pid" 2>/dev/null || true; fi
}

# tunnel_stop_door NAME: the tunnel starts it again if it is still wanted.
tunnel_stop_door() {
	process_stop "tunnel/$1"
	rm -f -- "$BOX_RUN/doors/$1.sock"
}

# tunnel_await_door NAME WORDS: for one that has just become wanted, if the tunnel runs.
tunnel_await_door() {
	process_alive tunnel || return 0
	tunnel_wake
	wait_while_working 15 "tunnel/$1" test -S "$BOX_RUN/doors/$1.sock" || warn "$2 has not started" "see why: $(box_command logs tunnel)"
}

# supervisor_stop vm|tunnel SECONDS
supervisor_stop() {
	local manager
	if box_manager manager; then manager_systemctl "$manager" stop "aibox-$1@$BOX.service" 2>/dev/null || true; fi
	process_stop "$1" "$2"
}

tunnel_unit_is_enabled() {
	[[ -L $UNITS_DIR/default.target.wants/aibox-tunnel@$BOX.service ]]
}

tunnel_unit_enable() {
	units_install
	units_are_ours || die 'there is no systemd user manager for this home' "the tunnel still starts with the box: $(box_command start)"
	user_systemctl --quiet enable "aibox-tunnel@$BOX.service" ||
		die "systemd could not enable aibox-tunnel@$BOX" "see why: systemctl --user status aibox-tunnel@$BOX"
}

# A running box keeps its link.
tunnel_unit_disable() {
	rm -f -- "$UNITS_DIR/default.target.wants/aibox-tunnel@$BOX.service"
	units_are_ours || return 0
	user_systemctl daemon-reload
	process_alive tunnel || user_systemctl stop "aibox-tunnel@$BOX.service" 2>/dev/null || true
}
