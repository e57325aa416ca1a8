# The one way to run a program on a share. Everything in a share is the guest's, so the program
# gets a file system that holds the host's programs and the named folders, and nothing else: a
# planted link leads nowhere. It has no network, no home, no /etc and none of our environment.

# confined_system_folders ARRAY: adds bubblewrap's arguments for the host's programs and libraries.
confined_system_folders() {
	local -n sandbox_arguments=$1
	local folder
	sandbox_arguments+=(--ro-bind /usr /usr --ro-bind-try /etc/ld.so.cache /etc/ld.so.cache)
	for folder in /bin /sbin /lib /lib64; do
		sandbox_arguments+=(--ro-bind-try "$folder" "$folder")
	done
}

# confined [OPTION...] -- COMMAND...: stdio and the exit status are the command's. The options:
#
#   --read HOST INSIDE, --write HOST INSIDE
#                     a folder or file to see. The host resolves HOST, so it must never be a path
#                     below a share's root: give the root, and go further in with --chdir
#   --chdir INSIDE    where to start
#   --env NAME VALUE  a variable
#   --any-mode        the user's own files open whatever their mode; --read still cannot be written
#   --seconds N       a time limit, after which the status is 124
confined() {
	local limit=() start=/ sandbox=(--unshare-all --unshare-user --new-session --die-with-parent --cap-drop ALL
		--clearenv --setenv PATH /usr/local/bin:/usr/bin:/bin --setenv LC_ALL C --setenv HOME /nonexistent
		--proc /proc --dev /dev --tmpfs /tmp)
	confined_system_folders sandbox
	while [[ $1 != -- ]]; do
		case $1 in
		--read) sandbox+=(--ro-bind "$2" "$3") && shift 3 ;;
		--write) sandbox+=(--bind "$2" "$3") && shift 3 ;;
		--env) sandbox+=(--setenv "$2" "$3") && shift 3 ;;
		--chdir) start=$2 && shift 2 ;;
		--any-mode) sandbox+=(--cap-add CAP_DAC_OVERRIDE) && shift ;;
		--seconds) limit=(timeout --foreground --kill-after 5 "$2") && shift 2 ;;
		*) die "confined: unknown option '$1'" ;;
		esac
	done
	have bwrap || die 'bubblewrap is not installed' 'install it: aibox setup packages'
	"${limit[@]}" bwrap "${sandbox[@]}" --remount-ro / --chdir "$start" "$@"
}
