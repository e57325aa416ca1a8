#include "common/landlock.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "common/util.h"

enum {
	ASK_VERSION = 1,
	RULE_PATH_BENEATH = 1,

	ALL_OF_ABI_1 = (1 << 13) - 1,
	FOR_A_FILE = LANDLOCK_EXECUTE | LANDLOCK_READ_FILE | LANDLOCK_WRITING | LANDLOCK_DEVICE_IOCTL,

	SCOPE_ABSTRACT_SOCKETS = 1 << 0,
	SCOPE_SIGNALS = 1 << 1,
};

struct ruleset {
	uint64_t files, network, scopes;
};

struct __attribute__((packed)) path_rule {
	uint64_t rights;
	int32_t fd;
};

int landlock_kernel_abi(void)
{
	long abi = syscall(SYS_landlock_create_ruleset, NULL, 0, ASK_VERSION);

	return abi < 0 ? 0 : (int)abi;
}

struct landlock landlock_begin(int abi, uint64_t tcp_rights)
{
	struct ruleset handled = {.files = ALL_OF_ABI_1};

	if (abi >= 2)
		handled.files |= LANDLOCK_REFER;
	if (abi >= 3)
		handled.files |= LANDLOCK_TRUNCATE;
	if (abi >= 4)
		handled.network = (LANDLOCK_BIND_TCP | LANDLOCK_CONNECT_TCP) & ~tcp_rights;
	if (abi >= 5)
		handled.files |= LANDLOCK_DEVICE_IOCTL;
	if (abi >= 6)
		handled.scopes = SCOPE_ABSTRACT_SOCKETS | SCOPE_SIGNALS;
	int fd = (int)syscall(SYS_landlock_create_ruleset, &handled, sizeof(handled), 0);

	if (fd < 0)
		die_errno("cannot make a Landlock rule set");
	return (struct landlock){fd, handled.files};
}

void landlock_allow(const struct landlock *rules, const char *path, uint64_t rights)
{
	struct stat status;
	int fd = open(path, O_PATH | O_CLOEXEC);

	if (fd < 0 && (errno == ENOENT || errno == ENOTDIR || errno == EACCES))
		return;
	if (fd < 0 || fstat(fd, &status) < 0)
		die_errno("cannot open %s", path);
	struct path_rule rule = {rights & rules->handled, fd};

	if (!S_ISDIR(status.st_mode))
		rule.rights &= FOR_A_FILE;
	/* The kernel refuses a rule that gives nothing. */
	if (rule.rights && syscall(SYS_landlock_add_rule, rules->fd, RULE_PATH_BENEATH, &rule, 0) < 0)
		die_errno("cannot keep access to %s", path);
	close(fd);
}

void landlock_enter(const struct landlock *rules)
{
	if (syscall(SYS_landlock_restrict_self, rules->fd, 0) < 0)
		die_errno("cannot enter the Landlock domain");
	close(rules->fd);
}
