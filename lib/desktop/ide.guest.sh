# shellcheck shell=bash
# The lock file by which Claude Code in the guest finds the IDE bridge. It holds no secret.

use settings/read desktop/ide

# Claude Code deletes a lock unless it may signal the lock's process, and it may always signal -1.
ide_guest_settings() {
	ide_is_on || return 0
	jq -cn --arg share "${CONFIG[share]}" \
		'{pid: -1, workspaceFolders: [$share], ideName: "IDE on the host", transport: "ws", authToken: "aibox-placeholder"}' >"$1/ide.lock"
}
