#include "proxy/server.h"

#include <libgen.h>
#include <poll.h>
#include <stdlib.h>
#include <unistd.h>

#include "common/confine.h"
#include "common/inbox.h"
#include "common/process.h"
#include "common/socket.h"
#include "common/unix_socket.h"
#include "common/util.h"
#include "proxy/netlog.h"
#include "proxy/reply.h"
#include "proxy/session.h"

/* Only the pages that a thread touches cost memory. */
#define THREAD_STACK_SIZE (512 * 1024)

enum { KEEPER, EXPIRY_TIMER, FIRST_LISTENER };

static struct pollfd *waits;
static uint16_t *ports;
static size_t wait_count;

static void watch(int fd, uint16_t port)
{
	waits = xreallocarray(waits, wait_count + 1, sizeof(*waits));
	ports = xreallocarray(ports, wait_count + 1, sizeof(*ports));
	waits[wait_count] = (struct pollfd){.fd = fd, .events = POLLIN};
	ports[wait_count++] = port;
}

static void stop_listening(uint16_t port)
{
	for (size_t index = FIRST_LISTENER; index < wait_count; index++) {
		if (ports[index] != port)
			continue;
		close(waits[index].fd);
		waits[index] = waits[--wait_count];
		ports[index] = ports[wait_count];
		return;
	}
}

static bool take_order(void)
{
	struct order order;
	int listener;

	if (unix_receive(waits[KEEPER].fd, &order, sizeof(order), &listener) != sizeof(order))
		return false;
	if (listener >= 0)
		watch(listener, order.port);
	else if (order.port)
		stop_listening(order.port);
	else
		connections_review();
	return true;
}

static void *serve_connection(void *connection)
{
	session_run(connection);
	connection_remove(connection);
	return NULL;
}

static void accept_connection(int listener, uint16_t port)
{
	static const struct http_error no_thread = {503, "The host cannot start another thread"};
	int client = socket_accept(listener, SOCK_NONBLOCK);

	if (client < 0)
		return;
	struct connection *connection = connection_add(client, port);

	if (connection && thread_start(NULL, THREAD_STACK_SIZE, serve_connection, connection))
		return;
	if (!port)
		reply_error(client, connection ? &no_thread : &over_the_limit);
	if (connection)
		connection_remove(connection);
	else
		close(client);
}

static void confine_to(const char *policy_path, const char *log_path, const char *inbox_folder)
{
	char *policy_copy = xstrdup(policy_path), *log_copy = xstrdup(log_path);

	confine(&(struct confinement){
		.read_paths = (const char *[]){dirname(policy_copy), inbox_open(inbox_folder), NULL},
		.write_paths = (const char *[]){dirname(log_copy), inbox_folder, NULL},
		.network = true,
		.system_files = true,
	});
	free(policy_copy);
	free(log_copy);
}

void server_run(int keeper, const char *policy_path, const char *log_path, const char *inbox_folder)
{
	confine_to(policy_path, log_path, inbox_folder);
	netlog_start(log_path);
	watch(keeper, 0);
	watch(connections_start(policy_path), 0);

	for (;;) {
		if (poll(waits, wait_count, -1) < 0)
			continue;
		for (size_t index = FIRST_LISTENER; index < wait_count; index++)
			if (waits[index].revents)
				accept_connection(waits[index].fd, ports[index]);
		if (waits[EXPIRY_TIMER].revents)
			connections_review();
		if (waits[KEEPER].revents && !take_order())
			break;
	}
	for (size_t index = FIRST_LISTENER; index < wait_count; index++)
		close(waits[index].fd);
	connections_stop();
	_exit(0);
}
