/*
 * The IDE bridge: lets Claude Code in a guest exchange selections, diffs and diagnostics with an IDE
 * on the host. The listener and its sessions can open no file and reach no network; see keeper.h.
 */
#include <jansson.h>
#include <poll.h>
#include <signal.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "common/confine.h"
#include "common/socket.h"
#include "common/unix_socket.h"
#include "common/util.h"
#include "ide/keeper.h"
#include "ide/notice.h"
#include "ide/session.h"

#define SESSION_LIMIT 16
/* A parsed message can be a hundred times the size of its text. */
#define SESSION_MEMORY ((rlim_t)192 * 1024 * 1024)

static int start_keeper(const char *lock_folder, const char *share)
{
	int pair[2];
	pid_t keeper;

	if (socketpair(AF_UNIX, SOCK_SEQPACKET, 0, pair) < 0 || (keeper = fork_dependent(SIGKILL)) < 0)
		die_errno("cannot start the keeper");
	close(pair[keeper == 0 ? 0 : 1]);
	if (keeper > 0)
		return pair[0];
	keeper_serve(pair[1], lock_folder, share);
	_exit(0);
}

static void admit(int guest, int listener, int keeper, const struct share *share)
{
	static int sessions;
	pid_t session;

	while (waitpid(-1, NULL, WNOHANG) > 0)
		sessions--;
	/* A session dies with this process: switching the bridge off must cut its connections. */
	if (sessions == SESSION_LIMIT) {
		session_turn_away(guest, "503 Service Unavailable",
		                  "this box is at its limit of 16 IDE connections");
	} else if ((session = fork_dependent(SIGKILL)) < 0) {
		session_turn_away(guest, "503 Service Unavailable", "the host cannot start another process");
	} else if (session > 0) {
		sessions++;
	} else {
		close(listener);
		setrlimit(RLIMIT_AS, &(struct rlimit){SESSION_MEMORY, SESSION_MEMORY});
		session_serve(guest, keeper, share);
		_exit(0);
	}
	close(guest);
}

int main(int count, char **words)
{
	if (count < 5 || count > 6 || words[3][0] != '/' || words[4][0] != '/')
		die_usage("SOCKET LOCK_FOLDER SHARE_ON_HOST SHARE_IN_GUEST [HIDDEN_NAMES]");
	static struct share share;

	share = (struct share){.host = words[3], .guest = words[4]};
	if (words[5])
		share.hidden = hide_load(words[5]);

	closefrom(STDERR_FILENO + 1);
	signal(SIGPIPE, SIG_IGN);
	/* jansson seeds its hash tables from /dev/urandom, which cannot be opened once confined. */
	json_object_seed(0);
	notice_open();
	int keeper = start_keeper(words[2], share.host);
	int listener = unix_listen(words[1], SOCK_STREAM | SOCK_NONBLOCK);

	if (listener < 0)
		die_errno("cannot listen on %s", words[1]);
	/* An empty list leaves lstat and readlink, which is all that resolving a path takes. */
	confine(&(struct confinement){.read_paths = (const char *const[]){NULL}});
	for (struct pollfd keeper_end = {.fd = keeper}; !keeper_end.revents;) {
		int guest = socket_await_client(listener, &keeper_end, -1);

		if (guest >= 0)
			admit(guest, listener, keeper, &share);
	}
	/* The keeper has ended. The tunnel starts this program again, with a new keeper. */
	return 1;
}
