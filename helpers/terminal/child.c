#include "terminal/child.h"

#include <err.h>
#include <signal.h>
#include <unistd.h>

#include "common/util.h"

pid_t child_fork(int signal_number)
{
	pid_t pid = fork_dependent(signal_number);

	if (pid < 0)
		die_errno("cannot start a process");
	return pid;
}

void child_execute(char **command)
{
	sigset_t none;

	sigemptyset(&none);
	sigprocmask(SIG_SETMASK, &none, NULL);
	execvp(command[0], command);
	warn("cannot run %s", command[0]);
	_exit(127);
}
