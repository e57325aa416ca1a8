# shellcheck shell=bash
# systemd units for the guest's own helpers.

# guest_early_unit ROOT NAME DESCRIPTION SERVICE_LINE...: a daemon that starts beside the link, and
# that keeps running while the other units stop.
guest_early_unit() {
	local units=$1/run/systemd/system
	mkdir -p -- "$units/sysinit.target.wants"
	printf '%s\n' '[Unit]' "Description=$3" DefaultDependencies=no Before=sysinit.target StartLimitIntervalSec=0 \
		'[Service]' Restart=always RestartSec=1 OOMScoreAdjust=-900 "${@:4}" >"$units/$2.service"
	ln -s "../$2.service" "$units/sysinit.target.wants/"
}
