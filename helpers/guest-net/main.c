/*
 * aibox-guest-net STATE_FILE: runs as root in the guest, for programs that ignore the proxy variables.
 *
 * It answers DNS at 198.18.0.1 with stand-in addresses, catches TCP to those and to any other address
 * that the guest has no route for, and relays it through the host's proxy. It decides nothing: the
 * proxy applies the rules.
 */
#include <arpa/inet.h>
#include <fcntl.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/un.h>
#include <unistd.h>

#include "common/process.h"
#include "common/socket.h"
#include "common/util.h"
#include "guest-net/addresses.h"
#include "guest-net/apis.h"
#include "guest-net/relay.h"
#include "guest-net/resolver.h"
#include "guest-net/routes.h"
#include "guest-net/steer.h"

#define MAX_CONNECTIONS 4096
#define STACK_SIZE (256 * 1024)

static struct names *names;
static atomic_int connections;

static void serve(int client, uint32_t address, uint16_t port)
{
	char host[NAME_SIZE];

	inet_ntop(AF_INET, &(struct in_addr){htonl(address)}, host, sizeof(host));
	if (address == RESOLVER_ADDRESS && port == DNS_PORT) {
		resolver_serve_stream(names, client);
	} else if (address == INADDR_LOOPBACK) {
		/* A port scan found the listener itself. */
		socket_abort(client);
	} else if (is_stand_in(address) && !names_name_for(names, address, host)) {
		fprintf(stderr, "%s:%u: this address stands for no name; look the name up again\n", host,
		        port);
		socket_abort(client);
	} else if (apis_include(host, port)) {
		apis_relay(client);
	} else {
		relay(client, host, port);
	}
}

static void *connection_thread(void *argument)
{
	int client = (int)(intptr_t)argument;
	struct sockaddr_in wanted = {0};
	socklen_t size = sizeof(wanted);

	if (getsockname(client, (struct sockaddr *)&wanted, &size) == 0)
		serve(client, ntohl(wanted.sin_addr.s_addr), ntohs(wanted.sin_port));
	close(client);
	connections--;
	return NULL;
}

static void accept_connection(int listener)
{
	int client = socket_accept(listener, 0);
	void *argument = (void *)(intptr_t)client; /* NOLINT(performance-no-int-to-ptr) */

	if (client < 0)
		return;
	if (++connections > MAX_CONNECTIONS || !thread_start(NULL, STACK_SIZE, connection_thread, argument)) {
		fprintf(stderr, "refused a connection: %d are open already\n", --connections);
		socket_abort(client);
		close(client);
	}
}

static void enable(int fd, int level, int option)
{
	if (!socket_enable(fd, level, option))
		die_errno("cannot set up the listener");
}

static int socket_on_any_port(int type)
{
	struct sockaddr_in address = {.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
	int fd = socket(AF_INET, type | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);

	if (fd < 0 || bind(fd, (struct sockaddr *)&address, sizeof(address)) < 0)
		die_errno("cannot open a socket on loopback");
	return fd;
}

static int open_listener(void)
{
	int listener = socket_on_any_port(SOCK_STREAM);

	/* Connections inherit these. They answer from addresses that are not the guest's... */
	enable(listener, IPPROTO_IP, IP_TRANSPARENT);
	/* ...and one to port 80 must not keep a server from binding 0.0.0.0:80. */
	enable(listener, SOL_SOCKET, SO_REUSEADDR);
	enable(listener, IPPROTO_TCP, TCP_NODELAY);
	if (listen(listener, SOMAXCONN) < 0)
		die_errno("cannot listen");
	return listener;
}

static int open_state(const char *path)
{
	int file = open(path, O_RDWR | O_CREAT | O_CLOEXEC, 0600);

	if (file < 0)
		die_errno("cannot open %s", path);
	if (flock(file, LOCK_EX | LOCK_NB) < 0)
		die("another copy is running with %s", path);
	return file;
}

static void tell_systemd_ready(void)
{
	const char *path = getenv("NOTIFY_SOCKET");
	struct sockaddr_un address = {.sun_family = AF_UNIX};

	if (!path || strlen(path) >= sizeof(address.sun_path))
		return;
	snprintf(address.sun_path, sizeof(address.sun_path), "%s", path);
	if (path[0] == '@')
		address.sun_path[0] = '\0';

	socklen_t size = (socklen_t)(offsetof(struct sockaddr_un, sun_path) + strlen(path));
	int fd = socket(AF_UNIX, SOCK_DGRAM | SOCK_CLOEXEC, 0);

	if (fd < 0 || sendto(fd, "READY=1", strlen("READY=1"), 0, (struct sockaddr *)&address, size) < 0)
		die_errno("cannot report readiness to %s", path);
	close(fd);
}

static void follow_address_change(int changes)
{
	char discarded;

	while (recv(changes, &discarded, 1, MSG_DONTWAIT) > 0)
		;
	steer_refresh_own_addresses();
}

int main(int argc, char **argv)
{
	if (argc != 2 || argv[1][0] == '-')
		die_usage("STATE_FILE");
	signal(SIGPIPE, SIG_IGN);
	raise_descriptor_limit();
	names = names_open(open_state(argv[1]));
	routes_install();

	int changes = routes_watch_addresses();
	int listener = open_listener();
	int datagrams = socket_on_any_port(SOCK_DGRAM);
	int raw_sender = socket(AF_INET, SOCK_RAW | SOCK_CLOEXEC, IPPROTO_RAW);
	struct pollfd waits[] = {{changes, POLLIN, 0}, {datagrams, POLLIN, 0}, {listener, POLLIN, 0}};

	if (raw_sender < 0)
		die_errno("cannot open a raw socket");
	steer_install(listener, datagrams);
	tell_systemd_ready();
	for (;;) {
		if (poll(waits, COUNT_OF(waits), -1) < 0)
			continue;
		if (waits[0].revents)
			follow_address_change(changes);
		if (waits[1].revents)
			resolver_serve_datagram(names, datagrams, raw_sender);
		if (waits[2].revents)
			accept_connection(listener);
	}
}
