#include "broker/server.h"

#include <curl/curl.h>
#include <fcntl.h>
#include <jansson.h>
#include <libgen.h>
#include <malloc.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <unistd.h>

#include "broker/refusal.h"
#include "common/confine.h"
#include "common/inbox.h"
#include "common/process.h"
#include "common/socket.h"

#define STACK_BYTES ((size_t)512 << 10)
/* A guest that reads nothing for this long counts as having left. */
#define SEND_SECONDS 300

static struct broker broker = {.ledger = LEDGER_START};

static void *serve_client(void *client)
{
	exchange_serve(&broker, client);
	client_finish(client);
	return NULL;
}

static void admit(int fd)
{
	struct client *client = client_add(fd);

	socket_set_timeout(fd, SO_SNDTIMEO, SEND_SECONDS);
	if (!client) {
		refusal_send(fd, API_ANTHROPIC, 503, "this box is at its limit of 1,024 open connections");
		close(fd);
	} else if (!thread_start(NULL, STACK_BYTES, serve_client, client)) {
		refusal_send(fd, API_ANTHROPIC, 503, "the host cannot start another thread");
		shutdown(fd, SHUT_RD);
		client_finish(client);
	}
}

static void give_up_rights(const struct server_paths *paths)
{
	char *settings_folder = xstrdup(paths->settings);

	confine(&(struct confinement){
		.read_paths = (const char *[]){dirname(settings_folder), inbox_open(paths->inbox),
	                                       "/usr/share/zoneinfo", NULL},
		.write_paths = (const char *[]){paths->ledger, paths->call_log, paths->inbox, NULL},
		.network = true,
		.system_files = true,
	});
	free(settings_folder);
	/* libcurl would obey proxy variables and SSLKEYLOGFILE. */
	clearenv();
}

void server_run(int listener, int keeper, const struct server_paths *paths)
{
	broker.settings_path = paths->settings;
	broker.keeper = keeper;
	broker.ledger.folder = open(paths->ledger, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
	if (broker.ledger.folder < 0)
		die_errno("cannot open %s", paths->ledger);
	call_log_start(xasprintf("%s/calls.log", paths->call_log));
	json_object_seed(0);
	give_up_rights(paths);
	/* By default malloc makes more arenas, and so uses more memory, on a host with more cores. */
	mallopt(M_ARENA_MAX, 2);
	if (curl_global_init(CURL_GLOBAL_DEFAULT) != CURLE_OK)
		die("cannot start libcurl");
	for (;;) {
		int fd = socket_accept(listener, 0);

		if (fd >= 0)
			admit(fd);
	}
}
