#include "web/spawn.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <spawn.h>

static void arrange_descriptors(posix_spawn_file_actions_t *actions, const int *fds, int count)
{
	int spare = count;

	/* Each goes to a spare high number first, since one's target may be another's source. */
	for (int fd = 0; fd < count; fd++)
		if (fds[fd] >= spare)
			spare = fds[fd] + 1;
	for (int fd = 0; fd < count; fd++)
		if (fds[fd] == SPAWN_NULL)
			posix_spawn_file_actions_addopen(actions, spare + fd, "/dev/null", O_RDWR, 0);
		else
			posix_spawn_file_actions_adddup2(actions, fds[fd], spare + fd);
	for (int fd = 0; fd < count; fd++)
		posix_spawn_file_actions_adddup2(actions, spare + fd, fd);
	posix_spawn_file_actions_addclosefrom_np(actions, count);
}

pid_t spawn(char *const *argv, char *const *environment, const int *fds, int count, enum spawn_place place)
{
	static const short flags[] = {
		[SPAWN_NEW_GROUP] = POSIX_SPAWN_SETPGROUP, [SPAWN_NEW_SESSION] = POSIX_SPAWN_SETSID};
	posix_spawn_file_actions_t actions;
	posix_spawnattr_t attributes;
	sigset_t none, all;
	pid_t pid;

	sigemptyset(&none);
	sigfillset(&all);
	posix_spawnattr_init(&attributes);
	posix_spawnattr_setsigmask(&attributes, &none);
	posix_spawnattr_setsigdefault(&attributes, &all);
	posix_spawnattr_setflags(&attributes,
	                         (short)(POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF | flags[place]));
	posix_spawn_file_actions_init(&actions);
	arrange_descriptors(&actions, fds, count);
	/* The console's folder is deleted at its end, and what a command starts may live longer. */
	posix_spawn_file_actions_addchdir_np(&actions, "/");
	int error = posix_spawn(&pid, argv[0], &actions, &attributes, argv, environment);

	posix_spawn_file_actions_destroy(&actions);
	posix_spawnattr_destroy(&attributes);
	errno = error;
	return error ? -1 : pid;
}
