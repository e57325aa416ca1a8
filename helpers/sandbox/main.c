/*
 * Confines QEMU or the SSH master, and becomes it, so that whoever started it keeps the pid.
 * bubblewrap cannot: it forks, and has no Landlock.
 *
 *   qemu|ssh [OPTION...] -- PROGRAM ARGUMENT...   needs the capabilities of a new user namespace
 *       --run, --read, --write, --device PATH     what the program sees; root.c has the rights of each
 *       --connect PATH, --listen FOLDER           sockets that it may use, and where it may make some
 *       --layers FOLDER                           read-only, but for the files that "layers" opens
 *       --at PATH                                 where the path before it appears
 *       --landlock ABI                            the one to enforce, 0 for none; else the kernel's
 *   layers PID {--write|--read FILE}...           changes a sandbox that runs
 *   abi                                           prints the kernel's Landlock ABI, 0 for none
 */
#include <err.h>
#include <errno.h>
#include <limits.h>
#include <sched.h>
#include <stdio.h>
#include <string.h>
#include <sys/prctl.h>
#include <unistd.h>

#include "common/confine.h"
#include "common/landlock.h"
#include "common/number.h"
#include "common/util.h"
#include "sandbox/calls.h"
#include "sandbox/root.h"

#define USAGE "qemu|ssh [OPTION...] -- PROGRAM ARGUMENT... | layers PID {--write|--read FILE}... | abi"

static const struct profile {
	const char *name;
	int namespaces;
	uint64_t tcp_rights;
	void (*limit_calls)(void);
} profiles[] = {
	{"qemu", CLONE_NEWIPC | CLONE_NEWUTS | CLONE_NEWNET, 0, calls_limit_qemu},
	/* Its forwards listen on the host's loopback. */
	{"ssh", CLONE_NEWIPC | CLONE_NEWUTS, LANDLOCK_BIND_TCP, calls_limit_ssh},
};

struct request {
	struct grant *grants;
	size_t count;
	int abi;
	char **command;
};

static const char *absolute(const char *path)
{
	if (path[0] != '/')
		die("'%s' is not an absolute path", path);
	return path;
}

static void parse(struct request *request, char **words)
{
	for (; words[0] && words[1] && strcmp(words[0], "--") != 0; words += 2) {
		const struct use *use = use_named(words[0]);

		if (use)
			request->grants[request->count++] = (struct grant){use, absolute(words[1]), words[1]};
		else if (strcmp(words[0], "--at") == 0 && request->count)
			request->grants[request->count - 1].inside = absolute(words[1]);
		else if (strcmp(words[0], "--landlock") == 0)
			request->abi = (int)number_argument(words[1], INT_MAX);
		else
			die_usage(USAGE);
	}
	if (!words[0] || !words[1])
		die_usage(USAGE);
	request->command = words + 1;
}

static void limit_paths(const struct profile *profile, const struct request *request)
{
	if (request->abi == 0) {
		warnx("warning: this kernel has no Landlock, so only namespaces and seccomp confine %s",
		      profile->name);
		return;
	}
	struct landlock rules = landlock_begin(request->abi, profile->tcp_rights);

	for (size_t index = 0; index < request->count; index++)
		landlock_allow(&rules, request->grants[index].inside, request->grants[index].use->rights);
	landlock_enter(&rules);
}

/* Empties the bounding set too, so that not even uid 0 regains capabilities at an exec. */
static void drop_capabilities_for_good(void)
{
	for (unsigned long capability = 0; prctl(PR_CAPBSET_DROP, capability, 0, 0, 0) == 0;)
		capability++;
	if (errno != EINVAL || prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) < 0)
		die_errno("cannot give up privileges");
	confine_drop_capabilities();
}

static _Noreturn void launch(const struct profile *profile, int count, char **words)
{
	struct request request = {.grants = xcalloc((size_t)count, sizeof(struct grant)),
	                          .abi = confine_landlock_abi()};

	parse(&request, words);
	if (unshare(profile->namespaces) < 0)
		die_errno("cannot make namespaces for %s", profile->name);
	root_enter(request.grants, request.count);
	drop_capabilities_for_good();
	limit_paths(profile, &request);
	profile->limit_calls();
	execve(request.command[0], request.command, (char *[]){NULL});
	die_errno("cannot run %s", request.command[0]);
}

static int change_layers(int pid, char **words)
{
	int status = 0;

	root_join(pid);
	for (; words[0]; words += 2) {
		bool writable = strcmp(words[0], "--write") == 0;

		if (!words[1] || (!writable && strcmp(words[0], "--read") != 0))
			die_usage(USAGE);
		if (!root_set_writable(words[1], writable)) {
			warnx("%s is still open for writing", words[1]);
			status = 1;
		}
	}
	return status;
}

int main(int count, char **arguments)
{
	if (count == 2 && strcmp(arguments[1], "abi") == 0)
		return printf("%d\n", confine_landlock_abi()) < 0;
	if (count > 2 && strcmp(arguments[1], "layers") == 0)
		return change_layers((int)number_argument(arguments[2], INT_MAX), arguments + 3);
	for (size_t index = 0; count > 2 && index < COUNT_OF(profiles); index++)
		if (strcmp(arguments[1], profiles[index].name) == 0)
			launch(&profiles[index], count, arguments + 2);
	die_usage(USAGE);
}
