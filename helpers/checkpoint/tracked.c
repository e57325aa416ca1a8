#include "checkpoint/tracked.h"

#include "common/util.h"

#include <fcntl.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#define GIT_SECONDS 10

/* The guest writes the repository's config, so every setting that could run a program is off. */
static _Noreturn void become_git(const struct repository *repository, const struct scan *scan, int output)
{
	static const char *const start[] = {
		"git", "--git-dir=.git", "--work-tree=.", "-c", "core.fsmonitor=false", "ls-files", "-z",
		"--",
	};
	const char **words = xcalloc(COUNT_OF(start) + scan->skip_count + 1, sizeof(*words));

	memcpy(words, start, sizeof(start));
	for (size_t i = 0; i < scan->skip_count; i++)
		words[COUNT_OF(start) + i] = xasprintf(":(glob)**/%s/**", scan->skip[i]);
	setenv("GIT_ALLOW_PROTOCOL", "none", 1);
	alarm(GIT_SECONDS);
	if (fchdir(repository->folder) == 0 && dup2(output, STDOUT_FILENO) >= 0 &&
	    dup2(open("/dev/null", O_WRONLY), STDERR_FILENO) >= 0)
		execvp(words[0], (char *const *)words);
	_exit(1);
}

static bool ask_git(struct repository *repository, const struct scan *scan)
{
	int ends[2], status;

	if (pipe2(ends, O_CLOEXEC) < 0)
		die_errno("cannot ask git");

	pid_t git = fork();

	if (git == 0)
		become_git(repository, scan, ends[1]);
	close(ends[1]);
	repository->tracked = read_limited(ends[0], SIZE_MAX, &repository->tracked_length);
	close(ends[0]);
	return git > 0 && waitpid(git, &status, 0) == git && status == 0 && repository->tracked;
}

bool repository_tracks(struct repository *repository, const struct scan *scan, const char *path)
{
	if (!repository->asked)
		repository->answered = repository->folder >= 0 && ask_git(repository, scan);
	repository->asked = true;
	if (!repository->answered)
		return true;
	path += repository->path_length + (repository->path_length > 0);
	for (size_t at = 0; at < repository->tracked_length; at += strlen(repository->tracked + at) + 1)
		if (path_within(repository->tracked + at, path))
			return true;
	return false;
}
