# What a guest reads of its box's settings, in /aibox/settings. Each NAME.guest.sh part adds its own.

use base/parts runtime/markers

# The guest caches what it has seen of a shared file for this long, so a change is waited for.
GUEST_CACHE_SECONDS=1.1

# Replaces only the files that differ, each in one rename. Needs config_load.
guest_settings_write() {
	local staging=$BOX_RUN/settings.staging changes
	rm -rf -- "$staging"
	mkdir -- "$staging"
	parts_call guest settings "$staging"
	# rsync will not start in a folder that was deleted, and a token that was taken back would stay.
	changes=$(cd / && rsync -rlpc --chmod=u=rwX,go=rX --delete --out-format=%n -- "$staging/" "$BOX_RUN/guest/settings/")
	rm -rf -- "$staging"
	if [[ -n $changes ]] && process_alive qemu && ! marker_is_set preparing; then pause "$GUEST_CACHE_SECONDS"; fi
}
