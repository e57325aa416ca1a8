#include "common/process.h"

#include <errno.h>
#include <spawn.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

bool thread_start(pthread_t *thread, size_t stack_size, void *(*run)(void *), void *argument)
{
	pthread_attr_t attributes;
	pthread_t detached;

	pthread_attr_init(&attributes);
	if (stack_size)
		pthread_attr_setstacksize(&attributes, stack_size);
	if (!thread)
		pthread_attr_setdetachstate(&attributes, PTHREAD_CREATE_DETACHED);
	int error = pthread_create(thread ? thread : &detached, &attributes, run, argument);

	pthread_attr_destroy(&attributes);
	errno = error;
	return error == 0;
}

int run_program(const char *const command[])
{
	pid_t child;
	int status, error = posix_spawnp(&child, command[0], NULL, NULL, (char *const *)command, environ);

	if (error != 0)
		return error;
	return waitpid(child, &status, 0) == child && status == 0 ? 0 : EIO;
}

int exit_status_of(int wait_status)
{
	return WIFSIGNALED(wait_status) ? 128 + WTERMSIG(wait_status) : WEXITSTATUS(wait_status);
}

void raise_descriptor_limit(void)
{
	struct rlimit limit;

	if (getrlimit(RLIMIT_NOFILE, &limit) == 0) {
		limit.rlim_cur = limit.rlim_max;
		setrlimit(RLIMIT_NOFILE, &limit);
	}
}
