/*
 * Exposes one service on one address of the LAN, by relaying bytes unread to a socket of the link.
 * It is a single process, so that its end also ends every open connection.
 */
#include "common/number.h"
#include "common/process.h"
#include "common/relay.h"
#include "common/socket.h"
#include "common/unix_socket.h"
#include "common/util.h"

#include <arpa/inet.h>
#include <limits.h>
#include <netinet/tcp.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <time.h>
#include <unistd.h>

#define CONNECTION_LIMIT 256
#define CHECK_MS 1000

static const char *socket_path;
static long long end_epoch = LLONG_MAX, end_ms = LLONG_MAX;
static atomic_int connections;

/* By two clocks: the date can be set back, and some hosts do not count the time that they sleep. */
static void exit_when_due(void)
{
	if (time(NULL) >= end_epoch || now_ms() >= end_ms) {
		dprintf(STDOUT_FILENO, "ended\n");
		_exit(0);
	}
}

static bool is_in_time(const struct two_way *relay)
{
	(void)relay;
	exit_when_due();
	return true;
}

static void *serve(void *argument)
{
	int client = (int)(intptr_t)argument, server = unix_connect(socket_path, SOCK_STREAM);

	socket_enable(client, IPPROTO_TCP, TCP_NODELAY);
	/* A phone may leave the network without closing, and only keep-alives find that out. */
	socket_enable(client, SOL_SOCKET, SO_KEEPALIVE);
	if (server >= 0) {
		relay_both_ways(&(struct two_way){client, server, .may_go_on = is_in_time});
		close(server);
	}
	close(client);
	connections--;
	return NULL;
}

static void start_connection(int client)
{
	void *argument = (void *)(intptr_t)client; /* NOLINT(performance-no-int-to-ptr) */

	if (++connections > CONNECTION_LIMIT || !thread_start(NULL, 0, serve, argument)) {
		connections--;
		close(client);
	}
}

static int listen_on(const char *host, const char *port)
{
	struct in_addr address;

	if (inet_pton(AF_INET, host, &address) != 1)
		die("'%s' is not an IPv4 address", host);
	int fd = tcp_listen(address, (uint16_t)number_argument(port, UINT16_MAX));

	if (fd < 0)
		die_errno("cannot listen on %s:%s", host, port);
	return fd;
}

int main(int argc, char **argv)
{
	if (argc != 5)
		die_usage("ADDRESS PORT SOCKET END_EPOCH|0");
	socket_path = argv[3];

	long long end = number_argument(argv[4], LLONG_MAX / 2000);

	if (end > 0) {
		end_epoch = end;
		end_ms = now_ms() + (end - time(NULL)) * 1000;
	}
	exit_when_due();
	signal(SIGPIPE, SIG_IGN);

	int listener = listen_on(argv[1], argv[2]);

	dprintf(STDOUT_FILENO, "listening\n");
	for (;;) {
		int client = socket_await_client(listener, NULL, end > 0 ? CHECK_MS : -1);

		exit_when_due();
		if (client >= 0)
			start_connection(client);
	}
}
