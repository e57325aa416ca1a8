#include "broker/server.h"

#include <curl/curl.h>
#include <fcntl.h>
#include <libgen.h>
#include <malloc.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <unistd.h>

#include "broker/refusal.h"
#include "common/confine.h"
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

static void give_up_rights(const char *settings_path, const char *ledger_folder)
{
	char *settings_folder = xstrdup(settings_path);

	confine(&(struct confinement){
		.read_paths = (const char *[]){dirname(settings_folder), "/usr/share/zoneinfo", NULL},
		.write_paths = (const char *[]){ledger_folder, NULL},
		.network = true,
		.system_files = true,
	});
	free(settings_folder);
	/* libcurl would obey proxy variables and SSLKEYLOGFILE. */
	clearenv();
}

void server_run(int listener, int keeper, const char *settings_path, const char *ledger_folder)
{
	broker.settings_path = settings_path;
	broker.keeper = keeper;
	broker.ledger.folder = open(ledger_folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
	if (broker.ledger.folder < 0)
		die_errno("cannot open %s", ledger_folder);
	give_up_rights(settings_path, ledger_folder);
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
