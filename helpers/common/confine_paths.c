/* The files that a helper keeps. */
#include <libgen.h>
#include <stdlib.h>
#include <string.h>

#include "common/confine.h"
#include "common/landlock.h"
#include "common/number.h"

enum { WRITING = LANDLOCK_READING | LANDLOCK_WRITING | LANDLOCK_REMOVE_FILE | LANDLOCK_MAKE_FILE };

static const char *const system_paths[] = {
	"/etc",
	"/lib",
	"/lib64",
	"/usr/lib",
	"/usr/lib64",
	"/usr/share/ca-certificates",
	"/usr/share/crypto-policies",
	"/run/systemd/resolve",
	"/run/resolvconf",
	"/dev/urandom",
	NULL,
};

int confine_landlock_abi(void)
{
	int abi = landlock_kernel_abi();

	return (int)number_or(getenv("AIBOX_TEST_LANDLOCK_ABI"), abi, abi);
}

static void allow_paths(const struct landlock *rules, const char *const *paths, uint64_t rights)
{
	for (; paths && *paths; paths++)
		landlock_allow(rules, *paths, rights);
}

/* resolv.conf is often a link to a file that is replaced whenever the network changes. */
static void allow_resolver_settings(const struct landlock *rules)
{
	char *path = realpath("/etc/resolv.conf", NULL);

	if (!path)
		return;
	landlock_allow(rules, path, LANDLOCK_READING);
	const char *folder = dirname(path);

	/* Its folder is skipped at the top level: /run would include the user's runtime folder. */
	if (strchr(folder + 1, '/'))
		landlock_allow(rules, folder, LANDLOCK_READING);
	free(path);
}

void confine_paths(const struct confinement *confinement)
{
	struct landlock rules =
		landlock_begin(confine_landlock_abi(), confinement->network ? LANDLOCK_CONNECT_TCP : 0);

	allow_paths(&rules, confinement->read_paths, LANDLOCK_READING);
	allow_paths(&rules, confinement->write_paths, WRITING);
	if (confinement->system_files) {
		allow_paths(&rules, system_paths, LANDLOCK_READING);
		allow_resolver_settings(&rules);
	}
	landlock_enter(&rules);
}
