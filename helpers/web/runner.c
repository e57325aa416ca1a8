#include "web/runner.h"

#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "common/process.h"
#include "common/util.h"
#include "web/spawn.h"
#include "web/warnings.h"

#define OUTPUT_LIMIT ((size_t)4 * 1024 * 1024)
#define PATIENCE_TICKS (10 * TICKS_A_SECOND)

size_t size_of(int fd)
{
	struct stat file;

	return fstat(fd, &file) == 0 ? (size_t)file.st_size : 0;
}

static bool has_ended(pid_t pid)
{
	siginfo_t child = {0};

	return waitid(P_PID, (id_t)pid, &child, WEXITED | WNOHANG | WNOWAIT) < 0 || child.si_pid != 0;
}

bool child_ends_this_tick(pid_t pid)
{
	sigset_t set;

	sigemptyset(&set);
	sigaddset(&set, SIGCHLD);
	sigprocmask(SIG_BLOCK, &set, NULL);
	if (!has_ended(pid))
		sigtimedwait(&set, NULL, &(struct timespec){.tv_nsec = 1000000000 / TICKS_A_SECOND});
	return has_ended(pid);
}

/* Ends the command, starting with SIGINT: every aibox command cleans up after a Ctrl-C. */
static void cancel(pid_t pid)
{
	static const int signals[] = {SIGINT, SIGTERM, SIGKILL};

	for (size_t index = 0; index < COUNT_OF(signals) && !has_ended(pid); index++) {
		kill(-pid, signals[index]);
		for (int ticks = 0; ticks < PATIENCE_TICKS && !child_ends_this_tick(pid); ticks++)
			continue;
	}
	/* A shell's background commands ignore SIGINT. */
	kill(-pid, SIGTERM);
}

static void drop_output(void)
{
	int fd = open(JOB_OUTPUT, O_RDONLY | O_CLOEXEC);
	json_t *warnings = warnings_in_file(fd);

	if (ftruncate(STDERR_FILENO, 0) == 0) {
		fputs("\n(earlier output was dropped, but for its warnings)\n", stderr);
		warnings_print(warnings, STDERR_FILENO);
	}
	json_decref(warnings);
	close(fd);
}

int runner_run(const char *folder, char **argv)
{
	const int fds[] = {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO};
	int status = 0;

	if (chdir(folder) < 0 || setenv("AIBOX_JOB", folder, 1) < 0)
		die_errno("cannot enter %s", folder);
	pid_t pid = spawn(argv, environ, fds, 3, SPAWN_NEW_GROUP);

	if (pid < 0)
		die_errno("cannot run %s", argv[0]);
	close(STDIN_FILENO);
	while (!child_ends_this_tick(pid)) {
		if (access(JOB_CANCEL, F_OK) == 0)
			cancel(pid);
		if (size_of(STDERR_FILENO) > OUTPUT_LIMIT)
			drop_output();
	}
	waitpid(pid, &status, 0);
	int fd = open(JOB_STATUS ".new", O_WRONLY | O_CREAT | O_CLOEXEC, 0600);

	if (fd < 0 || dprintf(fd, "%d", exit_status_of(status)) < 0 ||
	    rename(JOB_STATUS ".new", JOB_STATUS) < 0)
		die_errno("cannot record the end of the job");
	return 0;
}
