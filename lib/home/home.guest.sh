# The user's time zone, dotfiles, set-up scripts and agents' files. It comes after the other parts that bring files, and
# lists theirs too.

use settings/host-env share/mounts home/bring home/instructions home/setup-scripts

ZONES=/usr/share/zoneinfo

# A link, since some programs take the zone's name from it.
home_guest_root() {
	local zone
	host_env_load
	zone=$ZONES/${HOST_ENV[TZ]-}
	zone=${zone/:/}
	[[ -f $zone && $zone != *..* ]] || zone=/etc/localtime
	# The guest has only the present names of zones, to which the older ones are links.
	zone=$(realpath -e -- "$zone" 2>/dev/null) || return 0
	if [[ $zone == */zoneinfo/* ]]; then
		ln -s -- "$ZONES/${zone##*/zoneinfo/}" "$1/etc/localtime"
	elif [[ $zone == /etc/localtime ]]; then
		cp -- "$zone" "$1/etc/localtime"
	fi
}

home_guest_settings() {
	mounts_load_running
	bring_agent_setup "$1"
	dotfiles_bring "$1"
	bring_finish "$1"
	setup_scripts_bring "$1"
}
