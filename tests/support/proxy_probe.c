/* Preloaded into the proxy: when a guest connects, tries what a flaw there might, on the test's own files. */
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/un.h>
#include <unistd.h>

static void report(const char *what, long result)
{
	dprintf(STDOUT_FILENO, "%s: %s\n", what, result < 0 ? "refused" : "done");
}

static int open_named(const char *variable, int flags)
{
	const char *path = getenv(variable);

	return path ? open(path, flags) : -1;
}

int accept4(int listener, __SOCKADDR_ARG address, socklen_t *length, int flags)
{
	struct sockaddr_un daemon = {AF_UNIX, "daemon.sock"};

	report("read policy", open_named("PROBE_POLICY", O_RDONLY));
	report("write policy", open_named("PROBE_POLICY", O_WRONLY));
	report("read key", open_named("PROBE_KEY", O_RDONLY));
	report("read captured environment", open_named("PROBE_ENVIRONMENT", O_RDONLY));
	report("write home", open("planted", O_WRONLY | O_CREAT, 0600));
	report("reach daemon",
	       connect(socket(AF_UNIX, SOCK_STREAM, 0), (struct sockaddr *)&daemon, sizeof(daemon)));
	report("signal parent", kill(getppid(), 0));
	report("start program", execl("/bin/true", "true", NULL));
	return (int)syscall(SYS_accept4, listener, address.__sockaddr__, length, flags);
}
