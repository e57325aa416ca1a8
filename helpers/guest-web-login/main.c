/*
 * The web login: puts a password in front of a web UI, and starts the UI at its first use. It takes a
 * listening socket from systemd, and gives each connection a process. Every request is checked, since a
 * browser shares connections between pages; responses pass unread.
 */
#include "common/process.h"
#include "common/socket.h"
#include "common/util.h"
#include "guest-web-login/access.h"
#include "guest-web-login/backend.h"
#include "guest-web-login/pages.h"

#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#define LISTENER 3
#define CONNECTION_LIMIT 512
#define TICKET_SECONDS 600
#define FORM_LIMIT 512

static const char *service, *secrets_path, *ticket_folder;
static struct backend backend;
static atomic_int connections;

static struct http_reader reader;
static int server = -1;
static pthread_t responder;

static void copy_until_end(int from, int to)
{
	char buffer[65536];
	ssize_t count;

	while ((count = read(from, buffer, sizeof(buffer))) > 0 && write_all(to, buffer, (size_t)count))
		continue;
}

static void *pass_responses(void *unused)
{
	(void)unused;
	copy_until_end(server, reader.fd);
	_exit(0);
}

static _Noreturn void hang_up(void)
{
	socket_linger(reader.fd);
	_exit(0);
}

static _Noreturn void refuse(int status, const char *text)
{
	send_text(reader.fd, status, text);
	hang_up();
}

static void load_secrets(struct secrets *secrets)
{
	static char text[1024];
	int fd = open(secrets_path, O_RDONLY | O_CLOEXEC);

	if (fd < 0 || read(fd, text, sizeof(text) - 1) < 0 || !secrets_parse(text, service, secrets))
		refuse(503, "this service has no password, so it stays closed");
	close(fd);
}

static bool password_was_given(const struct http_head *request, const struct secrets *secrets)
{
	char form[FORM_LIMIT + 1] = "", *end = form;
	struct http_body body;
	const char *content;
	ssize_t length;

	if (request->framing != HTTP_LENGTH || request->content_length > FORM_LIMIT)
		return false;
	http_body_start(&body, request->framing, request->content_length);
	while ((length = http_read_body(&reader, &body, HTTP_HEAD_SECONDS * 1000, &content)) > 0)
		end = mempcpy(end, content, (size_t)length);
	return access_form_is_right(form, secrets);
}

/* A ticket is a file that the host has just made over the link. Removing it is what uses it up. */
static bool take_ticket(const char *ticket)
{
	char *path = xasprintf("%s/%s.%.*s", ticket_folder, service, TICKET_LENGTH, ticket);
	struct stat status;
	bool taken = stat(path, &status) == 0 && unlink(path) == 0;

	free(path);
	return taken && time(NULL) - status.st_mtime < TICKET_SECONDS;
}

static _Noreturn void answer_login(bool accepted, const struct secrets *secrets, const char *path,
                                   const char *problem)
{
	if (accepted)
		send_welcome(reader.fd, secrets, path);
	else
		send_login_page(reader.fd, service, secrets, path, problem);
	hang_up();
}

/* Returns only for a request that may pass. */
static void admit(const struct http_head *request, const struct secrets *secrets)
{
	const char *rest;

	switch (access_decide(request, secrets)) {
	case ACCESS_GRANTED:
		return;
	case ACCESS_FOREIGN:
		refuse(403, "this request came from another site's page");
	case ACCESS_LOGIN:
		answer_login(password_was_given(request, secrets), secrets,
		             request->target + strlen(LOGIN_PREFIX), "That is not the password.");
	case ACCESS_TICKET:
		rest = request->target + strlen(TICKET_PREFIX);
		answer_login(take_ticket(rest), secrets, rest + TICKET_LENGTH,
		             "That link was used, or is too old.");
	case ACCESS_ANONYMOUS:
	default:
		answer_login(false, secrets, request->target, "");
	}
}

static void connect_server(const struct secrets *secrets)
{
	server = backend_connect(&backend);
	if (server < 0)
		refuse(502, xasprintf("%s did not start; see why with: %s service logs %s", service,
		                      secrets->command, service));
	if (!thread_start(&responder, 0, pass_responses, NULL))
		refuse(503, "the box has no room for another thread");
}

/* Returns whether another request may follow. */
static bool serve_request(const struct secrets *secrets)
{
	static struct http_head request;
	char *text;
	size_t length;
	/* While a response streams, the next request may be hours away. */
	const struct http_error *error =
		http_read_head(&reader, server < 0 ? HTTP_HEAD_SECONDS * 1000 : -1, &text, &length);

	if (!error)
		error = http_parse_request(text, length, &request);
	if (error && error->status == 0)
		return false;
	if (error)
		refuse(error->status, error->reason);
	admit(&request, secrets);
	if (server < 0)
		connect_server(secrets);

	bool sent = backend_send(&backend, server, &request, &reader, secrets->authorization);
	bool upgrades = http_header_has_token(&request, "Upgrade", "websocket");

	free(text);
	if (sent && upgrades && write_all(server, reader.data + reader.start, reader.end - reader.start))
		copy_until_end(reader.fd, server);
	return sent && !upgrades;
}

static _Noreturn void serve_connection(int client)
{
	struct secrets secrets;

	signal(SIGCHLD, SIG_DFL);
	close(LISTENER);
	http_reader_start(&reader, client);
	load_secrets(&secrets);
	while (serve_request(&secrets))
		continue;
	if (server >= 0) {
		shutdown(server, SHUT_WR);
		pthread_join(responder, NULL);
	}
	_exit(0);
}

static void reap_connections(int signal_number)
{
	int saved = errno;

	(void)signal_number;
	while (waitpid(-1, NULL, WNOHANG) > 0)
		connections--;
	errno = saved;
}

int main(int argc, char **argv)
{
	if (argc < 7)
		die_usage("SERVICE SECRETS_FILE TICKET_FOLDER PORT|SOCKET RUNNING_MARK START_COMMAND...");
	service = argv[1];
	secrets_path = argv[2];
	ticket_folder = argv[3];
	backend = (struct backend){argv[4], argv[5], argv + 6};
	signal(SIGPIPE, SIG_IGN);
	sigaction(SIGCHLD, &(struct sigaction){.sa_handler = reap_connections, .sa_flags = SA_RESTART}, NULL);
	if (fcntl(LISTENER, F_SETFL, 0) < 0)
		die_errno("no socket was passed");

	for (;;) {
		int client = socket_accept(LISTENER, 0);

		if (client < 0)
			continue;

		pid_t child = connections < CONNECTION_LIMIT ? fork() : -1;

		if (child == 0)
			serve_connection(client);
		if (child < 0)
			send_text(client, 503, "this service has reached its limit of 512 connections");
		else
			connections++;
		close(client);
	}
}
