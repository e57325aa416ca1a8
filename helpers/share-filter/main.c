/*
 * Prints the seccomp filter that bubblewrap puts on virtiofsd, which acts for a hostile guest.
 * With it, every file belongs to the host's user and none gains a setuid or setgid bit.
 */
#include "common/util.h"

#include <errno.h>
#include <fcntl.h>
#include <seccomp.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* Newer than Debian 12's headers, and the same number on every architecture. */
#define SYSCALL_FCHMODAT2 452

/* Only one user exists in the sandbox. These report success, or "tar x" as guest root would fail. */
static const int pretended[] = {
	SCMP_SYS(setgroups), SCMP_SYS(setresuid), SCMP_SYS(setresgid), SCMP_SYS(chown),
	SCMP_SYS(fchown),    SCMP_SYS(lchown),    SCMP_SYS(fchownat),
};

/* These pass a mode in memory, where a filter cannot read it. virtiofsd works without them. */
static const int absent[] = {SCMP_SYS(openat2), SCMP_SYS(io_uring_setup)};

static const struct {
	int number;
	unsigned int mode_argument;
	/* The mode of an open counts only with O_CREAT, in the argument before it. */
	bool opens;
} mode_setters[] = {
	{SCMP_SYS(chmod), 1, false},   {SCMP_SYS(fchmod), 1, false}, {SCMP_SYS(fchmodat), 2, false},
	{SYSCALL_FCHMODAT2, 2, false}, {SCMP_SYS(creat), 1, false},  {SCMP_SYS(mknod), 1, false},
	{SCMP_SYS(mknodat), 2, false}, {SCMP_SYS(open), 2, true},    {SCMP_SYS(openat), 3, true},
};

static void check(int result)
{
	if (result < 0)
		die("cannot build the filter: %s", strerror(-result));
}

static void refuse_mode_bit(scmp_filter_ctx filter, scmp_datum_t bit)
{
	for (size_t i = 0; i < COUNT_OF(mode_setters); i++) {
		unsigned int argument = mode_setters[i].mode_argument;
		struct scmp_arg_cmp tests[] = {
			SCMP_CMP(argument, SCMP_CMP_MASKED_EQ, bit, bit),
			SCMP_CMP(argument - 1, SCMP_CMP_MASKED_EQ, O_CREAT, O_CREAT),
		};

		check(seccomp_rule_add_array(filter, SCMP_ACT_ERRNO(EPERM), mode_setters[i].number,
		                             mode_setters[i].opens ? 2 : 1, tests));
	}
}

int main(void)
{
	scmp_filter_ctx filter = seccomp_init(SCMP_ACT_ALLOW);

	if (!filter)
		die("cannot build the filter");
	for (size_t i = 0; i < COUNT_OF(pretended); i++)
		check(seccomp_rule_add(filter, SCMP_ACT_ERRNO(0), pretended[i], 0));
	for (size_t i = 0; i < COUNT_OF(absent); i++)
		check(seccomp_rule_add(filter, SCMP_ACT_ERRNO(ENOSYS), absent[i], 0));
	refuse_mode_bit(filter, S_ISUID);
	refuse_mode_bit(filter, S_ISGID);
	check(seccomp_export_bpf(filter, STDOUT_FILENO));
	seccomp_release(filter);
	return 0;
}
