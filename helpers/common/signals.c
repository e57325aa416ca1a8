#include "common/signals.h"

#include <signal.h>
#include <sys/signalfd.h>

#include "common/util.h"

int signals_watch(const int *numbers, size_t count)
{
	sigset_t set;

	sigemptyset(&set);
	sigaddset(&set, SIGCHLD);
	for (size_t index = 0; index < count; index++)
		sigaddset(&set, numbers[index]);
	/* If our parent left SIGCHLD ignored, the kernel would reap children without telling us. */
	signal(SIGCHLD, SIG_DFL);
	sigprocmask(SIG_BLOCK, &set, NULL);
	int fd = signalfd(-1, &set, SFD_CLOEXEC | SFD_NONBLOCK);

	if (fd < 0)
		die_errno("cannot watch for signals");
	return fd;
}
