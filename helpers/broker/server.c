#include "broker/server.h"

#include <curl/curl.h>
#include <fcntl.h>
#include <libgen.h>
#include <malloc.h>
#include <poll.h>
#include <pthread.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <unistd.h>

#include "broker/refusal.h"
#include "common/confine.h"

#define STACK_BYTES ((size_t)512 << 10)
/* A guest that reads nothing for this long counts as having left. */
#define SEND_SECONDS 300
#define ACCEPT_RETRY_MS 50

static struct broker broker = {.ledger = LEDGER_START};

static void *serve_client(void *client)
{
	exchange_serve(&broker, client);
	client_finish(client);
	return NULL;
}

static void admit(int fd, const pthread_attr_t *attributes)
{
	struct client *client = client_add(fd);
	pthread_t thread;

	setsockopt(fd, SOL_SOCKET, SO_SNDTIMEO, &(struct timeval){.tv_sec = SEND_SECONDS},
	           sizeof(struct timeval));
	if (!client) {
		refusal_send(fd, API_ANTHROPIC, 503, "this box is at its limit of 1,024 open connections");
		close(fd);
	} else if (pthread_create(&thread, attributes, serve_client, client) != 0) {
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
	pthread_attr_t attributes;

	broker.settings_path = settings_path;
	broker.keeper = keeper;
	broker.ledger.folder = open(ledger_folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
	if (broker.ledger.folder < 0)
		die_errno("cannot open %s", ledger_folder);
	give_up_rights(settings_path, ledger_folder);
	/* By default memory grows with the host's number of cores. */
	mallopt(M_ARENA_MAX, 2);
	if (curl_global_init(CURL_GLOBAL_DEFAULT) != CURLE_OK)
		die("cannot start libcurl");
	pthread_attr_init(&attributes);
	pthread_attr_setstacksize(&attributes, STACK_BYTES);
	pthread_attr_setdetachstate(&attributes, PTHREAD_CREATE_DETACHED);
	for (;;) {
		int fd = accept4(listener, NULL, NULL, SOCK_CLOEXEC);

		if (fd >= 0)
			admit(fd, &attributes);
		else
			poll(NULL, 0, ACCEPT_RETRY_MS);
	}
}
