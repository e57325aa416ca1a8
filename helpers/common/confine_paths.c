/* Landlock. The constants are spelled out, since a distribution's headers lag behind its kernels. */
#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "common/confine.h"
#include "common/util.h"

enum {
	ASK_VERSION = 1,
	RULE_PATH_BENEATH = 1,

	WRITE_FILE = 1 << 1,
	READ_FILE = 1 << 2,
	READ_FOLDER = 1 << 3,
	REMOVE_FILE = 1 << 5,
	MAKE_FILE = 1 << 8,
	ALL_OF_ABI_1 = (1 << 13) - 1,
	REFER = 1 << 13,
	TRUNCATE = 1 << 14,
	DEVICE_IOCTL = 1 << 15,

	BIND_TCP = 1 << 0,
	CONNECT_TCP = 1 << 1,

	SCOPE_ABSTRACT_SOCKETS = 1 << 0,
	SCOPE_SIGNALS = 1 << 1,

	READING = READ_FILE | READ_FOLDER,
	WRITING = READING | WRITE_FILE | REMOVE_FILE | MAKE_FILE | TRUNCATE,
	FOR_A_FILE = READ_FILE | WRITE_FILE | TRUNCATE,
};

struct ruleset {
	uint64_t files, network, scopes;
};

struct __attribute__((packed)) path_rule {
	uint64_t rights;
	int32_t fd;
};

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
	long abi = syscall(SYS_landlock_create_ruleset, NULL, 0, ASK_VERSION);
	const char *forced = getenv("AIBOX_TEST_LANDLOCK_ABI");

	if (forced && *forced && strtol(forced, NULL, 10) < abi)
		abi = strtol(forced, NULL, 10);
	return abi < 0 ? 0 : (int)abi;
}

static void allow_path(int ruleset, const char *path, uint64_t rights)
{
	struct stat status;
	int fd = open(path, O_PATH | O_CLOEXEC);

	if (fd < 0 && (errno == ENOENT || errno == EACCES))
		return;
	if (fd < 0 || fstat(fd, &status) < 0)
		die_errno("cannot open %s", path);
	struct path_rule rule = {S_ISDIR(status.st_mode) ? rights : rights & FOR_A_FILE, fd};

	if (syscall(SYS_landlock_add_rule, ruleset, RULE_PATH_BENEATH, &rule, 0) < 0)
		die_errno("cannot keep access to %s", path);
	close(fd);
}

static void allow_paths(int ruleset, const char *const *paths, uint64_t rights)
{
	for (; paths && *paths; paths++)
		allow_path(ruleset, *paths, rights);
}

/* resolv.conf is often a link to a file that is replaced whenever the network changes. */
static void allow_resolver_settings(int ruleset)
{
	char *path = realpath("/etc/resolv.conf", NULL);

	if (!path)
		return;
	allow_path(ruleset, path, READING);
	const char *folder = dirname(path);

	/* All of /run would take in the user's runtime folder. */
	if (strchr(folder + 1, '/'))
		allow_path(ruleset, folder, READING);
	free(path);
}

void confine_paths(const struct confinement *confinement)
{
	int abi = confine_landlock_abi();
	struct ruleset handled = {.files = ALL_OF_ABI_1};

	if (abi >= 2)
		handled.files |= REFER;
	if (abi >= 3)
		handled.files |= TRUNCATE;
	if (abi >= 4)
		handled.network = confinement->network ? BIND_TCP : BIND_TCP | CONNECT_TCP;
	if (abi >= 5)
		handled.files |= DEVICE_IOCTL;
	if (abi >= 6)
		handled.scopes = SCOPE_ABSTRACT_SOCKETS | SCOPE_SIGNALS;
	int ruleset = (int)syscall(SYS_landlock_create_ruleset, &handled, sizeof(handled), 0);

	if (ruleset < 0)
		die_errno("cannot make a Landlock rule set");
	allow_paths(ruleset, confinement->read_paths, READING);
	allow_paths(ruleset, confinement->write_paths, WRITING & handled.files);
	if (confinement->system_files) {
		allow_paths(ruleset, system_paths, READING);
		allow_resolver_settings(ruleset);
	}
	if (syscall(SYS_landlock_restrict_self, ruleset, 0) < 0)
		die_errno("cannot enter the Landlock domain");
	close(ruleset);
}
