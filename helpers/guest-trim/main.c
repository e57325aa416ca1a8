/*
 * aibox-guest-trim LIMIT: runs as root in the guest, where LIMIT is virtiofsd's descriptor limit.
 *
 * The daemon holds a descriptor for each inode that the guest has cached, and the guest forgets one only
 * when it is short of memory. So each time it has taken in a part of LIMIT, we make it forget those not
 * in use. A walk can use up a small limit between two polls, hence a kernel counter that wakes us.
 * A locked guest's kernel refuses that counter, so there we poll after all.
 */
#include <err.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <mntent.h>
#include <signal.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mount.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <linux/perf_event.h>

#include "common/number.h"
#include "common/util.h"

/* Trim after a third of the limit. The rest is for open files, and for those cached meanwhile. */
#define PARTS_OF_LIMIT 3
#define WAKE_UPS_PER_TRIM 4
#define LOWEST_LIMIT 100
#define HIGHEST_LIMIT INT32_MAX
#define PROBE_TYPE_FILE "/sys/bus/event_source/devices/kprobe/type"
#define INODES_FILE "/proc/sys/fs/inode-nr"
#define POLL_MICROSECONDS 100000
#define PROBED_FUNCTION "fuse_alloc_inode"

static uint32_t probe_type(void)
{
	long long type = number_in_file(PROBE_TYPE_FILE, UINT32_MAX);

	if (type < 0)
		die_errno("cannot read %s", PROBE_TYPE_FILE);
	return (uint32_t)type;
}

/* Counts the inodes that one CPU takes in, and sends SIGIO after each period of them. -1 if refused. */
static int open_counter(int cpu, uint64_t period)
{
	struct perf_event_attr event = {.size = sizeof(event),
	                                .type = probe_type(),
	                                .kprobe_func = (uintptr_t)PROBED_FUNCTION,
	                                .sample_period = period};
	int counter = (int)syscall(SYS_perf_event_open, &event, -1, cpu, -1, PERF_FLAG_FD_CLOEXEC);

	if (counter < 0 && errno == EPERM)
		return -1;
	if (counter < 0 || fcntl(counter, F_SETOWN, getpid()) < 0 || fcntl(counter, F_SETFL, O_ASYNC) < 0)
		die_errno("cannot count the calls of %s", PROBED_FUNCTION);
	return counter;
}

static uint64_t total_of(const int *counters, int cpus)
{
	uint64_t total = 0, count;

	for (int cpu = 0; cpu < cpus; cpu++) {
		if (read(counters[cpu], &count, sizeof(count)) != sizeof(count))
			die_errno("cannot read a counter");
		total += count;
	}
	return total;
}

/* A remount with no change drops this file system's unused cache. drop_caches would drop everyone's. */
static void forget_unused(const char *mount_point)
{
	int context = fspick(AT_FDCWD, mount_point, FSPICK_CLOEXEC | FSPICK_NO_AUTOMOUNT);

	/* The table also lists mounts that others hide. */
	if (context < 0 && (errno == ENOENT || errno == EINVAL))
		return;
	if (context < 0 || fsconfig(context, FSCONFIG_CMD_RECONFIGURE, NULL, NULL, 0) < 0)
		warn("cannot trim %s", mount_point);
	if (context >= 0)
		close(context);
}

static void trim(void)
{
	FILE *table = setmntent("/proc/self/mounts", "re");

	if (!table)
		die_errno("cannot read the table of mounts");
	for (const struct mntent *entry; (entry = getmntent(table));)
		if (strcmp(entry->mnt_type, "virtiofs") == 0)
			forget_unused(entry->mnt_dir);
	endmntent(table);
}

/* Those of all file systems, since the kernel has no cheap count for one. */
static uint64_t cached_inodes(void)
{
	size_t length;
	char *text = read_file(INODES_FILE, BUFSIZ, &length);

	if (!text)
		die_errno("cannot read %s", INODES_FILE);
	long long count = number_parse_bytes(text, strcspn(text, "\t"), LLONG_MAX);

	free(text);
	if (count < 0)
		die("%s holds no number", INODES_FILE);
	return (uint64_t)count;
}

static _Noreturn void trim_by_polling(uint64_t allowance)
{
	for (uint64_t earlier = 0, taken_in = allowance;; usleep(POLL_MICROSECONDS)) {
		uint64_t now = cached_inodes();

		taken_in += now > earlier ? now - earlier : 0;
		earlier = now;
		if (taken_in >= allowance) {
			trim();
			taken_in = 0;
			earlier = cached_inodes();
		}
	}
}

int main(int argc, char **argv)
{
	long long limit = argc == 2 ? number_parse(argv[1], HIGHEST_LIMIT) : -1;

	if (limit < LOWEST_LIMIT)
		die_usage("LIMIT (a number of descriptors, at least 100)");

	int cpus = (int)sysconf(_SC_NPROCESSORS_ONLN);
	int *counters = xcalloc((size_t)cpus, sizeof(int));
	uint64_t allowance = (uint64_t)limit / PARTS_OF_LIMIT;
	sigset_t wake_up;

	sigemptyset(&wake_up);
	sigaddset(&wake_up, SIGIO);
	sigprocmask(SIG_BLOCK, &wake_up, NULL);
	for (int cpu = 0; cpu < cpus; cpu++) {
		counters[cpu] = open_counter(cpu, allowance / WAKE_UPS_PER_TRIM / (uint64_t)cpus + 1);
		if (counters[cpu] < 0)
			trim_by_polling(allowance);
	}
	/* The first trim is at once, for what was cached before the counting began. */
	for (uint64_t next_trim = 0;; sigwaitinfo(&wake_up, NULL)) {
		uint64_t total = total_of(counters, cpus);

		if (total >= next_trim) {
			next_trim = total + allowance;
			trim();
		}
	}
}
