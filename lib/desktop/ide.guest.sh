# The lock file by which Claude Code in the guest finds the IDE bridge. It holds no secret.

use settings/read desktop/ide

# The pid is -1, since Claude Code deletes a lock file whose process it cannot signal, and signalling -1 always
# succeeds.
ide_guest_settings() {
	ide_is_on || return 0
	jq -cn --arg share "${CONFIG[share]}" \
		'{pid: -1, workspaceFolders: [$share], ideName: "IDE on the host", transport: "ws", authToken: "aibox-placeholder"}' >"$1/ide.lock"
}
