#include "share-rules/calls.h"

#include <dirent.h>
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/syscall.h>

#include "common/util.h"
#include "share-rules/hiding.h"
#include "share-rules/recording.h"

enum effect { READS, LISTS, OPENS, CHANGES, REMOVES, MOVES };

/* Which arguments hold a target's descriptor and its name. */
struct operand {
	int fd, name;
};

#define NO_NAME (-1)

static const struct rule {
	long number;
	enum effect effect;
	size_t count;
	struct operand operands[2];
} RULES[] = {
	{SYS_openat, OPENS, 1, {{0, 1}}},
	{SYS_getdents64, LISTS, 1, {{0, NO_NAME}}},
	{SYS_pread64, READS, 1, {{0, NO_NAME}}},
	{SYS_preadv, READS, 1, {{0, NO_NAME}}},
	{SYS_pwrite64, CHANGES, 1, {{0, NO_NAME}}},
	{SYS_pwritev, CHANGES, 1, {{0, NO_NAME}}},
	{SYS_pwritev2, CHANGES, 1, {{0, NO_NAME}}},
	{SYS_ftruncate, CHANGES, 1, {{0, NO_NAME}}},
	{SYS_fallocate, CHANGES, 1, {{0, NO_NAME}}},
	{SYS_copy_file_range, CHANGES, 1, {{2, NO_NAME}}},
	{SYS_fchmod, CHANGES, 1, {{0, NO_NAME}}},
	{SYS_fsetxattr, CHANGES, 1, {{0, NO_NAME}}},
	{SYS_fremovexattr, CHANGES, 1, {{0, NO_NAME}}},
	{SYS_fchmodat, CHANGES, 1, {{0, 1}}},
	{SYS_utimensat, CHANGES, 1, {{0, 1}}},
	{SYS_mkdirat, CHANGES, 1, {{0, 1}}},
	{SYS_mknodat, CHANGES, 1, {{0, 1}}},
	{SYS_symlinkat, CHANGES, 1, {{1, 2}}},
	{SYS_linkat, CHANGES, 2, {{0, 1}, {2, 3}}},
	{SYS_unlinkat, REMOVES, 1, {{0, 1}}},
	{SYS_renameat2, MOVES, 2, {{0, 1}, {2, 3}}},
};

static bool started;
/* Set while the rules are at work, since their own calls come back here. */
static _Thread_local bool judging;

void calls_start(void)
{
	export_start("/rules/mounts");
	hiding_start("/rules/hide");
	recording_start("/journal");
	started = true;
}

static long pass_on(long number, const long arguments[CALL_ARGUMENTS])
{
	static long (*libc_syscall)(long, ...);

	if (!libc_syscall)
		libc_syscall = (long (*)(long, ...))dlsym(RTLD_NEXT, "syscall");
	return libc_syscall(number, arguments[0], arguments[1], arguments[2], arguments[3], arguments[4],
	                    arguments[5]);
}

static long refuse(int error)
{
	errno = error;
	return -1;
}

static void *as_pointer(long argument)
{
	void *pointer;

	memcpy(&pointer, &argument, sizeof(pointer));
	return pointer;
}

static struct target target_of(struct operand operand, const long arguments[CALL_ARGUMENTS])
{
	int fd = (int)arguments[operand.fd];
	const char *name = operand.name == NO_NAME ? NULL : as_pointer(arguments[operand.name]);
	int reopened = name ? export_reopened(fd, name) : -1;

	if (reopened >= 0)
		return (struct target){reopened, ""};
	return (struct target){fd, name ? name : ""};
}

/*
 * A guest's kernel is hostile too, and the Rust daemon passes on whatever name it sends. With a slash or
 * "..", a name would lead past the list, and out of the served tree to the journal.
 */
static bool is_refused(struct target target, bool changes)
{
	if (!*target.name || strcmp(target.name, ".") == 0)
		return hiding_refuses_file(target.fd);
	return strchr(target.name, '/') || strcmp(target.name, "..") == 0 ||
	       hiding_refuses_name(target.fd, target.name) || (changes && hiding_refuses_file(target.fd));
}

/* Reads on if a whole batch was hidden, since an empty one means the end of the folder. */
static long list(const long arguments[CALL_ARGUMENTS])
{
	char *entries = as_pointer(arguments[1]);
	long length, kept = 0;

	while (kept == 0 && (length = pass_on(SYS_getdents64, arguments)) > 0) {
		for (long at = 0, size; at < length; at += size) {
			const char *entry = entries + at;
			unsigned short stated;

			memcpy(&stated, entry + offsetof(struct dirent64, d_reclen), sizeof(stated));
			size = stated;
			if (hiding_omits((int)arguments[0], entry + offsetof(struct dirent64, d_name)))
				continue;
			memmove(entries + kept, entry, (size_t)size);
			kept += size;
		}
	}
	return kept ? kept : length;
}

static long change(const struct rule *rule, const struct target *targets,
                   const long arguments[CALL_ARGUMENTS])
{
	struct recording recording;

	if (!recording_begin(&recording, targets, rule->count, rule->effect == MOVES))
		return refuse(ENOSPC);

	long result = pass_on(rule->number, arguments);
	int error = errno;

	recording_end(&recording, result >= 0);
	errno = error;
	return result;
}

static long apply(const struct rule *rule, long arguments[CALL_ARGUMENTS])
{
	bool changes = rule->effect == OPENS ? arguments[2] & (O_CREAT | O_TRUNC) : rule->effect >= CHANGES;
	struct target targets[2] = {{-1, ""}, {-1, ""}};

	if (rule->effect == LISTS)
		return list(arguments);
	for (size_t i = 0; i < rule->count; i++) {
		targets[i] = target_of(rule->operands[i], arguments);
		/* Only the daemon's own files are opened by a whole path. */
		if (targets[i].fd == AT_FDCWD && rule->effect == OPENS)
			return pass_on(rule->number, arguments);

		bool takes_away = rule->effect == REMOVES || (rule->effect == MOVES && i == 0);

		/* A hidden name does not exist, and cannot be made. */
		if (is_refused(targets[i], changes))
			return refuse(changes && !takes_away ? EPERM : ENOENT);
	}
	if (rule->number == SYS_copy_file_range && hiding_refuses_file((int)arguments[0]))
		return refuse(ENOENT);
	if (rule->effect == OPENS && *targets[0].name)
		arguments[2] |= O_NOFOLLOW;
	return changes ? change(rule, targets, arguments) : pass_on(rule->number, arguments);
}

static const struct rule *rule_for(long number)
{
	for (size_t i = 0; i < COUNT_OF(RULES); i++)
		if (RULES[i].number == number)
			return &RULES[i];
	return NULL;
}

long calls_make(long number, const long arguments[CALL_ARGUMENTS])
{
	const struct rule *rule = rule_for(number);
	long own[CALL_ARGUMENTS];

	if (!rule || !started || judging)
		return pass_on(number, arguments);
	memcpy(own, arguments, sizeof(own));
	judging = true;

	long result = apply(rule, own);

	judging = false;
	return result;
}

bool calls_omit(int folder, const char *name)
{
	int error = errno;

	if (!started || judging)
		return false;
	judging = true;

	bool omitted = hiding_omits(folder, name);

	judging = false;
	errno = error;
	return omitted;
}
