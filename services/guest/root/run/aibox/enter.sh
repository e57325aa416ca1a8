# shellcheck shell=sh
# Read at the start of every session. It runs no program, since each exec pays for it.

case :$PATH: in
*:"$HOME"/.local/bin:*) ;;
*) PATH=$HOME/.local/bin:$HOME/.cargo/bin:$HOME/go/bin:$PATH:/usr/local/sbin:/usr/sbin ;;
esac
case :$PATH: in
*:/run/aibox/path:*) ;;
*) PATH=$HOME/.local/share/mise/shims:/run/aibox/path:$PATH ;;
esac
# Last, so that a real xclip or wl-paste which is installed here comes first.
case :$PATH: in
*:/aibox/services/guest/desktop:*) ;;
*) PATH=$PATH:/aibox/services/guest/desktop ;;
esac

aibox_knows_terminal() {
	for aibox_entry in /usr/share/terminfo /etc/terminfo "$HOME/.terminfo"; do
		[ ! -e "$aibox_entry/${TERM%"${TERM#?}"}/$TERM" ] || return 0
	done
	return 1
}
[ -z "${SSH_TTY-}" ] || aibox_knows_terminal || export TERM=xterm-256color
unset -f aibox_knows_terminal
unset aibox_entry

# The host's authorities may have come or gone since the boot.
aibox_authorities=/usr/local/share/ca-certificates/aibox-host.crt
if [ -s "$aibox_authorities" ]; then
	export NODE_EXTRA_CA_CERTS="${NODE_EXTRA_CA_CERTS:-$aibox_authorities}"
elif [ "${NODE_EXTRA_CA_CERTS-}" = "$aibox_authorities" ]; then
	unset NODE_EXTRA_CA_CERTS
fi
unset aibox_authorities

# The guest has no signing key, and a repository's own settings may ask for one. Only a variable overrides those. Not
# GIT_CONFIG_KEY_0, since dsh drops a variable with KEY in its name, and git then refuses to run.
# shellcheck disable=SC2089,SC2090 # The quotes are git's.
export GIT_CONFIG_PARAMETERS="${GIT_CONFIG_PARAMETERS:-"'commit.gpgSign=false' 'tag.gpgSign=false'"}"
export BROWSER="${BROWSER:-/aibox/services/guest/desktop/xdg-open}"
[ ! -f /opt/aibox/tools.sh ] || . /opt/aibox/tools.sh
[ ! -f /aibox/settings/apis.sh ] || . /aibox/settings/apis.sh
. /aibox/settings/env.sh
