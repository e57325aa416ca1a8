# The settings that every guest gets: variables, packages, authorities and the agent's note.

use base/parts settings/host-env settings/kinds settings/read share/certificates share/mounts vm/link

print_guest_variables() {
	local entry entries name words
	host_env_load
	config_list entries env
	for entry in "${entries[@]}"; do
		name=${entry%%=*}
		if [[ $entry != *=* ]]; then
			[[ -n ${HOST_ENV[$name]+set} ]] || continue
			entry=$name=${HOST_ENV[$name]}
		fi
		shell_words words "$entry"
		printf 'export %s\n' "$words"
	done
}

# The guest provisions again whenever this text changes.
print_provision_settings() {
	local packages harnesses
	config_list packages packages
	config_list harnesses harnesses
	printf '# disk %s, authorities %s\n' "${CONFIG[disk]}" "$(cksum <"$1")"
	printf 'PACKAGES=(%s)\nHARNESSES=(%s)\n' "${packages[*]@Q}" "${harnesses[*]@Q}"
}

print_agent_note() {
	local index access
	mounts_load_running
	printf '%s\n\n' '# Where you are'
	if box_is_locked; then
		echo "You are in an aibox: a Debian virtual machine with a read-only system, apart from the user's computer."
	else
		echo "You are in an aibox: a Debian virtual machine with sudo, apart from the user's computer."
		echo 'Install what you need; it stays.'
	fi
	echo
	((${#MOUNT_GUESTS[@]})) || echo "No folder is shared with the user."
	for index in "${!MOUNT_GUESTS[@]}"; do
		access='read-only'
		if [[ ${MOUNT_WRITABLE[index]} == true ]]; then access="your changes are changes to the user's real files"; fi
		printf -- "- \`%s\` is shared with the user (%s).\n" "${MOUNT_GUESTS[index]}" "$access"
	done
	echo
	case ${CONFIG[network]} in
	none) echo "There is no network. If you need a host, tell the user, who can run: \`$(box_command config set network allowlist)\`" ;;
	*)
		echo "The network is TCP only and filtered outside this machine. A 403 from the proxy, or a connection that is"
		echo "closed at once, means that the host is blocked. Do not look for a way round: ask the user to run"
		echo "\`$(box_command net allow HOST)\` on their computer (HOST:PORT for ports other than 80 and 443). It works at once."
		if [[ ${CONFIG[network]} == ask ]] && box_gets door-inbox; then
			echo 'A connection to a new host waits for up to a minute while the user is asked, so give it that long.'
		fi
		;;
	esac
	echo 'To learn why a connection was refused or failed, HTTPS included: `curl -s http://127.0.0.1:3128/refused`'
	parts_call guest note
}

base_guest_settings() {
	print_guest_variables >"$1/env.sh"
	certificates_print_extra >"$1/ca.pem"
	print_provision_settings "$1/ca.pem" >"$1/provision.sh"
	print_agent_note >"$1/note.md"
}
