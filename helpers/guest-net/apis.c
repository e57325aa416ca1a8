#include "guest-net/apis.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "common/number.h"
#include "common/process.h"
#include "common/relay.h"
#include "common/socket.h"
#include "common/util.h"

#define LIST "/aibox/settings/apis"
#define LIST_LIMIT ((size_t)1 << 20)
#define SERVER_PORT 3134
#define START_MS 60000
#define START_STEP_MS 50

bool apis_include(const char *host, uint16_t port)
{
	size_t length;
	char *list = read_file(LIST, LIST_LIMIT, &length), *sought = xasprintf("%s %u ", host, port);
	bool found = false;

	for (char *rest = list; rest && !found;) {
		long long expiry = number_parse(after_prefix(strsep(&rest, "\n"), sought), LLONG_MAX);

		found = expiry == 0 || expiry > time(NULL);
	}
	free(sought);
	free(list);
	return found;
}

/* The server is started at its first use, so that a boot does not pay for it. */
static int connect_to_server(void)
{
	int server = tcp_connect_loopback(SERVER_PORT, 0);

	if (server >= 0 ||
	    run_program((const char *[]){"systemctl", "start", "aibox-apis.service", NULL}) != 0)
		return server;
	for (int waited = 0; server < 0 && waited < START_MS; waited += START_STEP_MS) {
		poll(NULL, 0, START_STEP_MS);
		server = tcp_connect_loopback(SERVER_PORT, 0);
	}
	return server;
}

void apis_relay(int client)
{
	int server = connect_to_server();

	if (server < 0) {
		fputs("the TLS server for brokered APIs does not start; see: journalctl -u aibox-apis\n",
		      stderr);
		socket_abort(client);
		return;
	}
	if (!relay_both_ways(&(struct two_way){.client = client, .server = server}))
		socket_abort(client);
	close(server);
}
