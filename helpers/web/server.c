/* Owns the port and the console's lifetime. It reads nothing from a client. */
#include "web/server.h"

#include <arpa/inet.h>
#include <err.h>
#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/signalfd.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "common/number.h"
#include "common/signals.h"
#include "common/socket.h"
#include "common/util.h"
#include "web/cgi.h"
#include "web/jobs.h"
#include "web/site.h"
#include "web/spawn.h"

#define CONNECTION_LIMIT 128
#define TICK_MS 250
/* How long to wait for a tab to return. Ticks, not clock time, so a host's sleep does not count. */
#define TICKS_WITHOUT_TAB 16
#define PAGE_LOAD_SECONDS 30

struct server {
	const struct server_options *options;
	struct session session;
	int listener, signals, session_fd;
	pid_t connections[CONNECTION_LIMIT];
	size_t connection_count;
	int empty_ticks;
};

static unsigned take_port(struct server *server)
{
	char **ports = server->options->ports;
	unsigned port = 0;

	for (char **next = ports; *next; next++) {
		port = (unsigned)number_argument(*next, UINT16_MAX);
		server->listener = tcp_listen((struct in_addr){htonl(INADDR_LOOPBACK)}, (uint16_t)port);
		if (server->listener >= 0)
			return port;
		if (errno != EADDRINUSE)
			die_errno("cannot listen on port %u; choose another with --port", port);
	}
	die("ports %s to %u are all taken; choose another with --port", ports[0], port);
}

static int watch_signals(void)
{
	static const int numbers[] = {SIGINT, SIGTERM, SIGHUP};
	bool under_nohup = signal(SIGHUP, SIG_IGN) == SIG_IGN;

	signal(SIGPIPE, SIG_IGN);
	return signals_watch(numbers, COUNT_OF(numbers) - (under_nohup ? 1 : 0));
}

/* Other users can read a browser's arguments, so it gets the one-time code and not the token. */
static void open_browser(const struct server *server)
{
	char *url = xasprintf("http://127.0.0.1:%u/#code=%s", server->session.port, server->session.code);
	const int fds[] = {SPAWN_NULL, SPAWN_NULL, SPAWN_NULL};

	/* The box is chosen for the console's commands, and not for all that a browser starts. */
	unsetenv("AIBOX_BOX");
	if (!touch(FILE_CODE) ||
	    spawn((char *[]){server->options->opener, url, NULL}, environ, fds, 3, SPAWN_NEW_SESSION) < 0)
		warn("cannot open a browser with %s", server->options->opener);
	free(url);
}

static void serve_connection(struct server *server, int client)
{
	struct sockaddr_in peer = {0};

	getpeername(client, (struct sockaddr *)&peer, &(socklen_t){sizeof(peer)});
	char *documents = xasprintf("%s/" SITE_DOCUMENTS, server->session.folder);
	char *settings = xasprintf("%s/" SITE_SETTINGS, server->session.folder);
	char *peer_port = xasprintf(PEER_PORT_VARIABLE "=%u", ntohs(peer.sin_port));
	const char *argv[] = {server->options->busybox, "httpd", "-i", "-h", documents, "-c", settings, NULL};
	const int fds[] = {client, client, SPAWN_NULL, [SESSION_FD] = server->session_fd};
	pid_t pid = spawn((char **)argv, (char *[]){peer_port, NULL}, fds, COUNT_OF(fds), SPAWN_NEW_SESSION);

	if (pid < 0)
		warn("cannot run %s", argv[0]);
	else
		server->connections[server->connection_count++] = pid;
	free(documents);
	free(settings);
	free(peer_port);
	close(client);
}

/* Signals the group before reaping its leader, so the ID cannot yet belong to another process. */
static void end_connection(struct server *server, size_t index)
{
	pid_t pid = server->connections[index];

	kill(-pid, SIGTERM);
	kill(pid, SIGKILL);
	waitpid(pid, NULL, 0);
	server->connections[index] = server->connections[--server->connection_count];
}

static void reap_children(struct server *server)
{
	for (;;) {
		siginfo_t child = {0};
		size_t index = 0;

		if (waitid(P_ALL, 0, &child, WEXITED | WNOHANG | WNOWAIT) < 0 || child.si_pid == 0)
			return;
		while (index < server->connection_count && server->connections[index] != child.si_pid)
			index++;
		if (index < server->connection_count)
			end_connection(server, index);
		else
			waitpid(child.si_pid, NULL, 0);
	}
}

/* Returns the signal that asks us to stop, or 0. */
static unsigned read_signals(struct server *server)
{
	struct signalfd_siginfo received;
	unsigned stop = 0;

	while (read(server->signals, &received, sizeof(received)) == sizeof(received))
		if (received.ssi_signo != SIGCHLD)
			stop = received.ssi_signo;
	reap_children(server);
	return stop;
}

/* A running job keeps the console open, so that a new tab can find it. */
static bool is_abandoned(struct server *server)
{
	if (is_locked(FILE_TABS) || access(FILE_VISITED, F_OK) < 0 ||
	    is_younger_than(FILE_LOADING, PAGE_LOAD_SECONDS)) {
		server->empty_ticks = 0;
		return false;
	}
	if (++server->empty_ticks == TICKS_WITHOUT_TAB && is_locked(FOLDER_JOBS))
		fputs("The last tab is closed. The console stops when its jobs have ended.\n", stderr);
	return server->empty_ticks >= TICKS_WITHOUT_TAB && !is_locked(FOLDER_JOBS);
}

static void serve(struct server *server)
{
	long long last_tick = now_ms();

	for (;;) {
		bool has_room = server->connection_count < CONNECTION_LIMIT;
		struct pollfd signals = {server->signals, POLLIN, 0};
		int client = socket_await_client(has_room ? server->listener : -1, &signals, TICK_MS);

		if (client >= 0)
			serve_connection(server, client);
		if (signals.revents && read_signals(server))
			return;
		if (now_ms() - last_tick >= TICK_MS) {
			last_tick = now_ms();
			if (is_abandoned(server))
				return;
		}
	}
}

static void await_jobs(struct server *server)
{
	if (is_locked(FOLDER_JOBS))
		fputs("Waiting for the console's jobs to end. Press Ctrl-C to cancel them.\n", stderr);
	while (is_locked(FOLDER_JOBS)) {
		poll(&(struct pollfd){.fd = server->signals, .events = POLLIN}, 1, TICK_MS);
		if (read_signals(server) == SIGINT)
			jobs_cancel_all();
	}
}

int server_run(const struct server_options *options)
{
	struct server server = {.options = options, .signals = watch_signals()};

	session_start(&server.session, take_port(&server), options->root);
	site_create(&server.session, options->runtime);
	server.session_fd = session_publish(&server.session);
	printf("http://127.0.0.1:%u/#token=%s\n", server.session.port, server.session.token);
	fflush(stdout);
	fputs("The console stops when you close its last tab, or press Ctrl-C.\n", stderr);
	if (options->opener)
		open_browser(&server);

	serve(&server);
	close(server.listener);
	while (server.connection_count > 0)
		end_connection(&server, 0);
	await_jobs(&server);
	jobs_print_unseen();
	site_remove(server.session.folder);
	fputs("The console has stopped.\n", stderr);
	return 0;
}
