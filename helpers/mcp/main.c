/*
 * The door to the host's MCP servers. A guest sends a server's name on a line, and then speaks MCP as over
 * stdio. For each connection this runs
 *
 *   RUNNER... NAME
 *
 * which becomes the server, and between the two a confined process (session.h). That alone reads the guest's
 * bytes, and passes the name on as its own first line.
 */
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "common/call_log.h"
#include "common/confine.h"
#include "common/inbox.h"
#include "common/rpc.h"
#include "common/socket.h"
#include "common/unix_socket.h"
#include "common/util.h"
#include "mcp/session.h"

#define SESSION_LIMIT 16
#define NAME_SIZE 42
#define NAME_SECONDS 30
/* A parsed message can be many times the size of its text. */
#define SESSION_MEMORY ((rlim_t)512 << 20)
#define GRACE_MS 2000
#define GRACE_STEP_MS 20

static const char *grant_folder, *log_folder, *inbox_folder;
static char **runner;
static size_t runner_length;

static bool read_name(int fd, char name[static NAME_SIZE])
{
	for (size_t at = 0; at < NAME_SIZE && socket_receive_all(fd, name + at, 1); at++) {
		if (name[at] == '\n') {
			name[at] = '\0';
			return made_of(name, SMALL_LETTERS DIGITS "_-");
		}
	}
	return false;
}

/* It leads a process group, so that what it starts ends with it. */
static _Noreturn void become_server(int fd, char *name)
{
	char **words =
		memcpy(xcalloc(runner_length + 2, sizeof(char *)), runner, runner_length * sizeof(char *));
	sigset_t none;

	words[runner_length] = name;
	sigemptyset(&none);
	signal(SIGPIPE, SIG_DFL);
	if (setsid() < 0 || sigprocmask(SIG_SETMASK, &none, NULL) < 0 || dup2(fd, STDIN_FILENO) < 0 ||
	    dup2(fd, STDOUT_FILENO) < 0)
		die_errno("cannot start a server");
	closefrom(STDERR_FILENO + 1);
	execv(words[0], words);
	die_errno("cannot run %s", words[0]);
}

static _Noreturn void become_session(int guest, int server)
{
	char name[NAME_SIZE];

	setrlimit(RLIMIT_AS, &(struct rlimit){SESSION_MEMORY, SESSION_MEMORY});
	/* jansson seeds its hash tables from /dev/urandom, which cannot be opened once confined. */
	json_object_seed(0);
	call_log_start(xasprintf("%s/calls.log", log_folder));
	confine(&(struct confinement){
		.read_paths = (const char *[]){grant_folder, inbox_open(inbox_folder), NULL},
		.write_paths = (const char *[]){log_folder, inbox_folder, NULL},
	});
	socket_set_timeout(guest, SO_RCVTIMEO, NAME_SECONDS);
	if (read_name(guest, name) && dprintf(server, "%s\n", name) > 0)
		session_run(guest, server, name, xasprintf("%s/%s", grant_folder, name));
	_exit(0);
}

/* The child is not reaped, so that its number cannot pass to a stranger before its group is signalled. */
static bool has_ended(pid_t child)
{
	siginfo_t info = {0};

	return waitid(P_PID, (id_t)child, &info, WEXITED | WNOHANG | WNOWAIT) < 0 || info.si_pid != 0;
}

/* A server should end when its input does. */
static void end_server(pid_t server)
{
	static const int signals[] = {SIGTERM, SIGKILL};

	for (size_t index = 0; index < COUNT_OF(signals); index++) {
		for (int waited = 0; waited < GRACE_MS && !has_ended(server); waited += GRACE_STEP_MS)
			poll(NULL, 0, GRACE_STEP_MS);
		kill(-server, signals[index]);
	}
}

static bool is_granted(const char *name)
{
	char *path = xasprintf("%s/%s", grant_folder, name);
	bool exists = access(path, F_OK) == 0;

	free(path);
	return exists;
}

static void supervise(int guest)
{
	char name[NAME_SIZE];
	pid_t session, server = -1;
	sigset_t signals;
	int ends[2];

	if (socketpair(AF_UNIX, SOCK_STREAM, 0, ends) < 0 || (session = fork_dependent(SIGKILL)) < 0)
		die_errno("cannot start a session");
	close(ends[session == 0 ? 1 : 0]);
	if (session == 0)
		become_session(guest, ends[0]);
	close(guest);
	bool is_wanted = read_name(ends[1], name) && is_granted(name);

	sigemptyset(&signals);
	sigaddset(&signals, SIGTERM);
	sigaddset(&signals, SIGCHLD);
	sigprocmask(SIG_BLOCK, &signals, NULL);
	if (is_wanted && (server = fork_dependent(SIGKILL)) == 0)
		become_server(ends[1], name);
	close(ends[1]);
	while (!has_ended(session) && sigwaitinfo(&signals, NULL) != SIGTERM)
		continue;
	kill(session, SIGKILL);
	if (server > 0)
		end_server(server);
}

static void admit(int guest, int listener)
{
	static int sessions;
	pid_t supervisor;

	while (waitpid(-1, NULL, WNOHANG) > 0)
		sessions--;
	if (sessions == SESSION_LIMIT || (supervisor = fork_dependent(SIGTERM)) < 0) {
		char *text = rpc_error(json_null(), RPC_FAILED,
		                       "this box is at its limit of 16 sessions with MCP servers");

		dprintf(guest, "%s\n", text);
		free(text);
	} else if (supervisor > 0) {
		sessions++;
	} else {
		close(listener);
		supervise(guest);
		_exit(0);
	}
	close(guest);
}

int main(int count, char **words)
{
	if (count < 6)
		die_usage("SOCKET GRANT_FOLDER LOG_FOLDER INBOX_FOLDER RUNNER...");
	grant_folder = words[2];
	log_folder = words[3];
	inbox_folder = words[4];
	runner = words + 5;
	runner_length = (size_t)count - 5;
	closefrom(STDERR_FILENO + 1);
	signal(SIGPIPE, SIG_IGN);
	int listener = unix_listen(words[1], SOCK_STREAM);

	if (listener < 0)
		die_errno("cannot listen on %s", words[1]);
	for (;;) {
		int guest = socket_accept(listener, 0);

		if (guest >= 0)
			admit(guest, listener);
	}
}
