# Putting the guest's own helpers and their units in its root.

# guest_add_helper ROOT NAME: into the guest's memory, so that it does not keep a shared folder busy.
guest_add_helper() {
	mkdir -p -- "$1/run/aibox/bin"
	cp -- "$AIBOX_BIN/aibox-guest-$2" "$1/run/aibox/bin/"
}

# guest_early_unit ROOT NAME DESCRIPTION SERVICE_LINE...: a daemon that starts beside the link, and
# that keeps running while the other units stop.
guest_early_unit() {
	local units=$1/run/systemd/system
	mkdir -p -- "$units/sysinit.target.wants"
	printf '%s\n' '[Unit]' "Description=$3" DefaultDependencies=no Before=sysinit.target StartLimitIntervalSec=0 \
		'[Service]' Restart=always RestartSec=1 OOMScoreAdjust=-900 "${@:4}" >"$units/$2.service"
	ln -s "../$2.service" "$units/sysinit.target.wants/"
}
