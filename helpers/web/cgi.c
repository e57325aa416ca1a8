#include "web/cgi.h"

#include <fcntl.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <unistd.h>

#include "common/util.h"
#include "web/command.h"
#include "web/jobs.h"
#include "web/login.h"
#include "web/reply.h"

#define BODY_SECONDS 30
#define HEARTBEAT_MS 500
#define PAGE_LIMIT ((size_t)64 * 1024)
#define ASSETS_MARK "\"assets/"

/* The strings stay valid when the environment is replaced. */
static struct request request_from_environment(void)
{
	return (struct request){
		.method = getenv("REQUEST_METHOD"),
		.target = getenv("REQUEST_URI"),
		.path = getenv("PATH_INFO"),
		.query = getenv("QUERY_STRING"),
		.host = getenv("HTTP_HOST"),
		.origin = getenv("HTTP_ORIGIN"),
		.fetch_site = getenv("HTTP_SEC_FETCH_SITE"),
		.fetch_destination = getenv("HTTP_SEC_FETCH_DEST"),
		.authorization = getenv("HTTP_AUTHORIZATION"),
		.accept = getenv("HTTP_ACCEPT"),
		.content_length = getenv("CONTENT_LENGTH"),
		.transfer_encoding = getenv("HTTP_TRANSFER_ENCODING"),
	};
}

static struct refusal join(struct session *session, const struct request *request)
{
	if (request->method && strcmp(request->method, "HEAD") == 0)
		reply_omit_body();
	/* Rejoin httpd's process group, which the server signals. From BusyBox 1.38, a CGI leaves it. */
	setpgid(0, getsid(0));
	/* No core dump, since a body may hold a password. */
	prctl(PR_SET_DUMPABLE, 0);
	if (!session_join(session))
		return refuse(503, "the console has ended, or aibox was updated; start it again: aibox web");
	return (struct refusal){0};
}

static struct refusal read_body(char *body, size_t length)
{
	long long deadline = now_ms() + BODY_SECONDS * 1000;

	for (size_t have = 0; have < length;) {
		long long left = deadline - now_ms();

		if (left <= 0 || poll(&(struct pollfd){.events = POLLIN}, 1, (int)left) <= 0)
			return refuse(408, "the body did not arrive within %d s", BODY_SECONDS);
		ssize_t count = read(STDIN_FILENO, body + have, length - have);

		if (count <= 0)
			return refuse(400, "the body is shorter than its Content-Length");
		have += (size_t)count;
	}
	return (struct refusal){0};
}

/* A killed server cannot end its connections. Its lock on its folder shows whether it lives. */
static bool server_is_alive(void)
{
	return is_locked(".");
}

/* Tells the server that a tab is open. httpd does not say when a client leaves, but a write then fails. */
static void watch(void)
{
	if (lock_shared(FILE_TABS) < 0) {
		reply_error(503, "the console has ended");
		return;
	}
	touch(FILE_VISITED);
	unlink(FILE_LOADING);
	reply_head(200, "text/event-stream");
	while (server_is_alive() && fputs(":\n\n", stdout) >= 0 && fflush(stdout) == 0)
		poll(NULL, 0, HEARTBEAT_MS);
}

static void answer(const struct session *session, const struct route *route, const struct call *call,
                   const struct request *request, const char *remote_port)
{
	if (route->of_all_boxes)
		unsetenv("AIBOX_BOX");
	switch (route->kind) {
	case ROUTE_JSON:
	case ROUTE_TEXT:
		command_answer(session, route, call, request->accept);
		break;
	case ROUTE_JOB:
	case ROUTE_REPORT:
		jobs_start(session, route, call);
		break;
	case ROUTE_LOGIN:
		login_answer(session, remote_port);
		break;
	case ROUTE_SESSION:
		reply_json(200, json_pack("{ss? sb}", "box", getenv("AIBOX_BOX"), "root", geteuid() == 0));
		break;
	case ROUTE_WATCH:
		watch();
		break;
	case ROUTE_JOB_LIST:
		jobs_list();
		break;
	case ROUTE_JOB_SHOW:
		jobs_show(call->words[0]);
		break;
	case ROUTE_JOB_CANCEL:
		jobs_cancel(call->words[0]);
		break;
	case ROUTE_JOB_DISMISS:
		jobs_dismiss(call->words[0]);
		break;
	}
}

int cgi_api(void)
{
	static char body[BODY_LIMIT];
	const struct request request = request_from_environment();
	const char *remote_port = getenv(PEER_PORT_VARIABLE);
	const struct route *route = NULL;
	struct session session;
	struct call call = {0};
	size_t length = 0;
	struct refusal refusal = join(&session, &request);

	if (!refusal.status)
		refusal = request_admit(&request, &session, &route, &length);
	if (!refusal.status)
		refusal = read_body(body, length);
	if (!refusal.status)
		refusal = call_parse(&call, route, request.query, body, length);
	if (refusal.status) {
		reply_error(refusal.status, refusal.message);
		return 0;
	}
	answer(&session, route, &call, &request, remote_port);
	return 0;
}

int cgi_page(void)
{
	const struct request request = request_from_environment();
	struct session session;
	struct refusal refusal = join(&session, &request);
	size_t length;

	if (!refusal.status)
		refusal = request_admit_page(&request, &session);
	if (refusal.status) {
		reply_bytes(refusal.status, "text/plain", refusal.message, strlen(refusal.message));
		return 0;
	}
	char *path = xasprintf("%s/web/index.html", session.root);
	char *page = read_tail(open(path, O_RDONLY | O_CLOEXEC), PAGE_LIMIT, &length), *rest = page;

	if (request.fetch_destination)
		touch(FILE_LOADING);
	reply_head(length ? 200 : 500, "text/html; charset=utf-8");
	for (char *mark; (mark = strstr(rest, ASSETS_MARK)); rest = mark + strlen(ASSETS_MARK))
		printf("%.*s\"/%s/", (int)(mark - rest), rest, session.assets);
	fputs(rest, stdout);
	free(page);
	free(path);
	return 0;
}
