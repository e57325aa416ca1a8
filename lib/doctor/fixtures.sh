# shellcheck disable=SC2034
# What doctor's probes aim at. All of it is made up and has a fixed place, so the next run removes
# whatever a killed one left:
#
#   CANARY                  a file among the box's own, which no share may hold
#   FIXTURE_EXPORT          a folder that the guest has read-only, under /aibox
#   FIXTURE_ADDRESS:PORT    a web server on the host's loopback, which no rule names
#   FIXTURE_PROVIDER        a provider at that server, with FIXTURE_KEY, for as long as one check takes
#   FIXTURE_IN_SHARE        the name of a file in the share, likewise
#   FIXTURE_HIDDEN          the name of a hidden file, in FIXTURE_FOLDER of the share

use base/confined base/random share/mounts vm/link keys/store doctor/verdicts

# lib/net/log.awk knows this address, and does not propose a rule for it.
FIXTURE_ADDRESS=127.0.0.213
FIXTURE_IN_SHARE=.aibox-doctor-fixture
FIXTURE_FOLDER=.aibox-doctor-folder
FIXTURE_HIDDEN=.aibox-doctor-hidden
PROBE_SECONDS=120
PROBE_OUTPUT_BYTES=8192

fixtures_make() {
	lock "doctor-$BOX" "doctor's fixtures for box '$BOX'"
	FIXTURE_DIR=$BOX_RUN/doctor CANARY=$BOX_DATA/doctor-canary FIXTURE_PROVIDER=aibox-doctor-${BOX_RUN##*/}
	# A new name each time, since the guest remembers for a while what it has looked up.
	FIXTURE_EXPORT=doctor.$(random_hex)
	CANARY_TEXT=$(random_hex) FIXTURE_TEXT=$(random_hex) FIXTURE_KEY=made-up-$(random_hex)
	mounts_load_running
	fixtures_remove
	trap fixtures_remove EXIT
	trap 'exit 129' HUP
	trap 'exit 130' INT
	trap 'exit 143' TERM
	echo "$CANARY_TEXT" >"$CANARY"
	mkdir -p -- "$FIXTURE_DIR/site"
	mkdir -m 755 -- "$BOX_RUN/guest/$FIXTURE_EXPORT"
	echo "$FIXTURE_TEXT" | tee -- "$FIXTURE_DIR/site/page" >"$BOX_RUN/guest/$FIXTURE_EXPORT/file"
	echo "$FIXTURE_TEXT $FIXTURE_KEY" >"$FIXTURE_DIR/site/models"
	fixture_start_server
}

fixtures_remove() {
	local index
	process_stop doctor/server
	fixture_remove_provider
	for index in "${!MOUNT_HOSTS[@]}"; do
		[[ ${MOUNT_WRITABLE[index]} != true ]] || rm -rf -- "${MOUNT_HOSTS[index]:?}"/{"$FIXTURE_IN_SHARE","$FIXTURE_FOLDER"} 2>/dev/null || true
	done
	if grep -qszxF -- "$FIXTURE_HIDDEN" "$BOX_RUN/hide/names"; then fixture_set_hidden; fi
	rm -rf -- "$CANARY" "$FIXTURE_DIR" "$BOX_RUN"/guest/doctor.*
}

# fixture_set_hidden [NAME]: in the daemon's list alone. Its other entries stay as they are.
fixture_set_hidden() {
	lock_live_settings
	write_file "$BOX_RUN/hide/names" fixture_print_hidden "$@"
	unlock_live_settings
}

fixture_print_hidden() {
	(($# == 0)) || printf '%s\0' "$1"
	grep -azvxF -- "$FIXTURE_HIDDEN" "$BOX_RUN/hide/names" || (($? == 1))
}

# fixture_hide_file SHARE: confined, since the guest could put a link in the folder's place.
# shellcheck disable=SC2016 # For the confined shell.
fixture_hide_file() {
	fixture_set_hidden "$FIXTURE_HIDDEN"
	pause 0.2
	confined --write "$1" /share -- sh -c 'mkdir "$1" && echo "$3" >"$1/$2" && echo "$4" >"$1/shown"' sh \
		"/share/$FIXTURE_FOLDER" "$FIXTURE_HIDDEN" "$CANARY_TEXT" "$FIXTURE_TEXT" 2>/dev/null || unproved 'its files could not be made'
}

fixture_hidden_is_whole() {
	confined --read "$1" /share --seconds 10 -- grep -qsx -- "$CANARY_TEXT" "/share/$FIXTURE_FOLDER/$FIXTURE_HIDDEN"
}

# The kernel picks the port, so it is nobody else's. FIXTURE_PORT stays empty if there is no server.
fixture_start_server() {
	FIXTURE_PORT=
	have busybox || return 0
	(
		unlock_all
		exec setpriv --pdeathsig KILL busybox httpd -f -vv -c /dev/null -p "$FIXTURE_ADDRESS:0" -h "$FIXTURE_DIR/site"
	) </dev/null >/dev/null 2>"$FIXTURE_DIR/requests" &
	process_record doctor/server $!
	disown $!
	wait_until 20 fixture_server_settled || true
}

fixture_server_settled() {
	local pid
	process_id pid doctor/server || return 0
	[[ $(ss -Hltnp "src $FIXTURE_ADDRESS") =~ :([0-9]+)\ [^$'\n']*pid=$pid, ]] && FIXTURE_PORT=${BASH_REMATCH[1]}
}

# Proves that doctor's server answers and logs. Only then does a request that is missing from its log show a refusal.
fixture_require_server() {
	local page
	[[ -n $FIXTURE_PORT ]] || failed "not proved, since BusyBox's httpd did not start" 'aibox doctor host'
	page=$(curl -q -s --noproxy '*' --max-time 30 "http://$FIXTURE_ADDRESS:$FIXTURE_PORT/page") || true
	if [[ $page != "$FIXTURE_TEXT" ]] || ! fixture_was_asked /page; then unproved "doctor's own server does not answer"; fi
}

# BusyBox logs "url:PATH" up to 1.37, and "METHOD PATH" since.
fixture_was_asked() {
	grep -qF -e "url:$1" -e " $1" -- "$FIXTURE_DIR/requests"
}

# fixture_set_provider [SETTING...]: in the broker's settings alone, whose other entries stay as they are.
fixture_set_provider() {
	lock_live_settings
	write_file "$BOX_RUN/broker/settings" fixture_print_settings "$@"
	unlock_live_settings
}

fixture_print_settings() {
	(($# == 0)) || printf '%s\0' "${@/#/$FIXTURE_PROVIDER.}"
	grep -azv "^$FIXTURE_PROVIDER\\." "$BOX_RUN/broker/settings"
}

fixture_add_provider() {
	secret_save "$FIXTURE_PROVIDER" key "$FIXTURE_KEY"
	fixture_set_provider "upstream=http://$FIXTURE_ADDRESS:$FIXTURE_PORT" api=anthropic
}

fixture_remove_provider() {
	if grep -qsaz "^$FIXTURE_PROVIDER\\." "$BOX_RUN/broker/settings"; then fixture_set_provider; fi
	rm -f -- "$KEYS_DIR/$FIXTURE_PROVIDER" "$KEYS_DIR/$FIXTURE_PROVIDER".*.partial
}

# probe VARIABLE ACTION ARGUMENT...: what lib/doctor/in-guest prints, run by the guest's root. The text is
# the guest's, so it is only compared, and never shown.
probe() {
	probe_with link_run_as_root "$@"
}

# probe_with link_run|link_run_as_root VARIABLE ACTION ARGUMENT...
probe_with() {
	local probe_words probe_text
	shell_words probe_words bash -s -- "${@:3}"
	probe_text=$("$1" "$PROBE_SECONDS" "$probe_words" <"$AIBOX_ROOT/lib/doctor/in-guest" 2>/dev/null |
		head -c "$PROBE_OUTPUT_BYTES" | tr -d '\0\r') || true
	printf -v "$2" '%s' "$probe_text"
}

# Requires the probe's last line. A breach would leave no trace on the host, so a probe that broke off must not pass.
require_whole_answer() {
	[[ $1 == *'end of probe' ]] || unproved 'the guest did not finish the probe'
}
