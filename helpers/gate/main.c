/*
 * The git gate's listener. For each connection it reads which repository the guest wants, then runs
 *
 *   HANDLER... fetch|push REPOSITORY PROTOCOL_VERSION
 *
 * with the connection as its input and output. The guest's bytes are read by a confined child.
 */
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/signalfd.h>
#include <sys/wait.h>
#include <unistd.h>

#include "common/confine.h"
#include "common/signals.h"
#include "common/socket.h"
#include "common/unix_socket.h"
#include "common/util.h"
#include "gate/request.h"

#define CONNECTION_LIMIT 32
#define REQUEST_SECONDS 30
#define LINGER_MS 500

/* The running handlers, 0 for a free slot. Each leads a process group, so its children end too. */
static pid_t handlers[CONNECTION_LIMIT];

static void refuse(int client, const char *reason)
{
	char *packet = xasprintf("%04zxERR aibox: %s", strlen("0000ERR aibox: ") + strlen(reason), reason);

	send(client, packet, strlen(packet), MSG_NOSIGNAL | MSG_DONTWAIT);
	free(packet);
	/* Wait before closing: a relay whose write of the request fails may drop this answer too. */
	poll(&(struct pollfd){.fd = client, .events = POLLRDHUP}, 1, LINGER_MS);
}

/* Takes no byte beyond the request, since the rest is for git. */
static bool read_request(struct request *request)
{
	char data[REQUEST_LIMIT];

	if (!socket_receive_all(STDIN_FILENO, data, REQUEST_PREFIX))
		return false;
	size_t length = request_length(data);

	return length > 0 && socket_receive_all(STDIN_FILENO, data, length) &&
	       request_parse(data, length, request);
}

static const struct request *read_request_confined(void)
{
	struct request *request =
		mmap(NULL, sizeof(*request), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
	pid_t reader;
	int status;

	if (request == MAP_FAILED || (reader = fork()) < 0)
		die_errno("cannot read a request");
	if (reader == 0) {
		alarm(REQUEST_SECONDS);
		confine(&(struct confinement){0});
		_exit(read_request(request) ? 0 : 1);
	}
	if (waitpid(reader, &status, 0) < 0 || status != 0)
		return NULL;
	/* The reader saw hostile bytes, so its result is copied out of shared memory and checked again. */
	request = memcpy(xcalloc(1, sizeof(*request)), request, sizeof(*request));
	if (request_repository_is_plain(request))
		return request;
	free(request);
	return NULL;
}

static _Noreturn void become_handler(int client, char **command, size_t count)
{
	sigset_t none;

	sigemptyset(&none);
	/* A session of its own also keeps ssh and git from asking on a terminal. */
	if (setsid() < 0 || sigprocmask(SIG_SETMASK, &none, NULL) < 0 || dup2(client, STDIN_FILENO) < 0 ||
	    dup2(client, STDOUT_FILENO) < 0)
		die_errno("cannot take a connection");
	closefrom(STDERR_FILENO + 1);
	const struct request *request = read_request_confined();

	if (!request) {
		refuse(STDOUT_FILENO, "the git gate serves clone, fetch and push, and this is none of them");
		_exit(1);
	}
	char **words = memcpy(xcalloc(count + 4, sizeof(char *)), command, count * sizeof(char *));

	words[count] = xstrdup(request->push ? "push" : "fetch");
	words[count + 1] = xstrdup(request->repository);
	words[count + 2] = xstrdup(request->version_2 ? "2" : "0");
	execv(words[0], words);
	die_errno("cannot run %s", words[0]);
}

static pid_t *find_handler(pid_t pid)
{
	for (size_t index = 0; index < CONNECTION_LIMIT; index++)
		if (handlers[index] == pid)
			return &handlers[index];
	return NULL;
}

static void admit(int client, char **command, size_t count)
{
	pid_t *place = find_handler(0), handler;

	if (!place)
		refuse(client,
		       "this box is at its limit of 32 git connections; try again when one has ended");
	else if ((handler = fork()) < 0)
		refuse(client, "the host cannot start another process");
	else if (handler == 0)
		become_handler(client, command, count);
	else
		*place = handler;
	close(client);
}

/* Returns false when it is time to end. */
static bool take_signal(int signals)
{
	struct signalfd_siginfo signal;

	if (read(signals, &signal, sizeof(signal)) != sizeof(signal) || signal.ssi_signo != SIGCHLD)
		return false;
	for (pid_t ended; (ended = waitpid(-1, NULL, WNOHANG)) > 0;) {
		pid_t *place = find_handler(ended);

		if (place)
			*place = 0;
	}
	return true;
}

int main(int count, char **words)
{
	static const int endings[] = {SIGTERM, SIGINT, SIGHUP};

	if (count < 3)
		die_usage("SOCKET HANDLER...");
	closefrom(STDERR_FILENO + 1);
	struct pollfd signals = {signals_watch(endings, COUNT_OF(endings)), POLLIN, 0};
	int listener = unix_listen(words[1], SOCK_STREAM | SOCK_NONBLOCK);

	if (listener < 0)
		die_errno("cannot listen on %s", words[1]);
	while (!signals.revents || take_signal(signals.fd)) {
		int client = socket_await_client(listener, &signals, -1);

		if (client >= 0)
			admit(client, words + 2, (size_t)count - 2);
	}
	for (size_t index = 0; index < CONNECTION_LIMIT; index++)
		if (handlers[index] > 0 && kill(-handlers[index], SIGTERM) < 0)
			kill(handlers[index], SIGTERM);
	return 0;
}
