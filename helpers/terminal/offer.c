#include "terminal/offer.h"

#include <err.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "common/unix_socket.h"
#include "common/util.h"
#include "terminal/child.h"

/* A box's sessions share one socket path. A rename gives it to the one with the latest Ctrl+V. */
void offer_open(struct offer *offer)
{
	struct stat status;

	if (!offer->path)
		return;
	char *own = xasprintf("%s.%d", offer->path, getpid());
	int listener = unix_listen(own, SOCK_STREAM | SOCK_NONBLOCK);

	if (listener >= 0 && stat(own, &status) == 0 && rename(own, offer->path) == 0) {
		if (offer->listener >= 0)
			close(offer->listener);
		offer->listener = listener;
		offer->inode = status.st_ino;
		offer->deadline = now_ms() + OFFER_MS;
	} else {
		warn("cannot offer the clipboard at %s", offer->path);
		if (listener >= 0)
			close(listener);
		unlink(own);
	}
	free(own);
}

void offer_close(struct offer *offer)
{
	struct stat status;

	if (offer->listener < 0)
		return;
	if (stat(offer->path, &status) == 0 && status.st_ino == offer->inode)
		unlink(offer->path);
	close(offer->listener);
	offer->listener = -1;
}

static void start_sender(char **command, int connection)
{
	if (child_fork(SIGTERM) > 0)
		return;
	int nothing = open("/dev/null", O_RDONLY);

	if (nothing < 0 || dup2(nothing, STDIN_FILENO) < 0 || dup2(connection, STDOUT_FILENO) < 0)
		_exit(1);
	closefrom(STDERR_FILENO + 1);
	child_execute(command);
}

void offer_settle(struct offer *offer)
{
	int connection = accept4(offer->listener, NULL, NULL, SOCK_CLOEXEC);
	/* This process may have been stopped, or the host asleep, since the key. */
	bool in_time = now_ms() < offer->deadline;

	offer_close(offer);
	if (connection < 0)
		return;
	if (in_time)
		start_sender(offer->sender, connection);
	close(connection);
}
