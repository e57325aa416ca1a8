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
	if (fchdir(tree_open_folder(repository->share, repository->path)) == 0 &&
	    dup2(output, STDOUT_FILENO) >= 0 && dup2(open("/dev/null", O_WRONLY), STDERR_FILENO) >= 0)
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

struct repository *repository_new(const struct tree *share, const char *path)
{
	struct repository *repository = xcalloc(1, sizeof(*repository));

	*repository = (struct repository){.share = share, .path = path};
	return repository;
}

void repository_free(struct repository *repository)
{
	if (repository)
		free(repository->tracked);
	free(repository);
}

bool repository_tracks(struct repository *repository, const struct scan *scan, const char *path)
{
#pragma omp critical
	if (!repository->asked) {
		repository->answered = ask_git(repository, scan);
		repository->asked = true;
	}
	if (!repository->answered)
		return true;
	path = path_from(repository->path, path);
	for (size_t at = 0; at < repository->tracked_length; at += strlen(repository->tracked + at) + 1)
		if (path_within(repository->tracked + at, path))
			return true;
	return false;
}
