#include "guest-web-login/backend.h"

#include "common/number.h"
#include "common/process.h"
#include "common/socket.h"
#include "common/text.h"
#include "common/unix_socket.h"
#include "common/util.h"

#include <fcntl.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <unistd.h>

/* How long the server may take to start. In an emulated guest that can be minutes. */
#define START_MS (600 * 1000LL)
#define FIRST_PATIENCE_MS 500
#define RETRY_MICROSECONDS 100000

static bool has_port(const struct backend *backend)
{
	return backend->address[0] != '/';
}

static int try_connect(const struct backend *backend)
{
	if (!has_port(backend))
		return unix_connect(backend->address, SOCK_STREAM);

	return tcp_connect_loopback((uint16_t)number_or(backend->address, UINT16_MAX, 0), 0);
}

static bool is_running(const struct backend *backend)
{
	return access(backend->running_mark, F_OK) == 0;
}

static bool answers_in(int fd, int timeout_ms)
{
	static const char question[] = "GET / HTTP/1.1\r\nHost: localhost\r\nConnection: close\r\n\r\n";
	char answer[sizeof("HTTP/1.1 200")] = "";
	const char *status = answer + strlen("HTTP/1.1 ");

	return write_all(fd, question, strlen(question)) &&
	       poll(&(struct pollfd){.fd = fd, .events = POLLIN}, 1, timeout_ms) > 0 &&
	       read(fd, answer, sizeof(answer) - 1) > 0 && status[0] != '5' && strcmp(status, "404") != 0;
}

/* Listening is not enough: opencode never answers what it gets in its first moments. */
static void await_first_answer(const struct backend *backend)
{
	char *mark = xasprintf("%s/answered", backend->running_mark);
	long long deadline = now_ms() + START_MS;
	int patience_ms = FIRST_PATIENCE_MS;

	while (access(mark, F_OK) < 0 && is_running(backend) && now_ms() < deadline) {
		int fd = try_connect(backend);

		if (fd >= 0 && answers_in(fd, patience_ms))
			close(open(mark, O_WRONLY | O_CREAT | O_CLOEXEC, 0600));
		else
			usleep(RETRY_MICROSECONDS);
		if (fd >= 0) {
			close(fd);
			patience_ms += FIRST_PATIENCE_MS;
		}
	}
	free(mark);
}

int backend_connect(const struct backend *backend)
{
	if (!is_running(backend)) {
		/* The user may have started one by hand. */
		int fd = try_connect(backend);

		if (fd >= 0 || run_program((const char *const *)backend->start_command) != 0)
			return fd;
	}
	await_first_answer(backend);
	return try_connect(backend);
}

static bool is_replaced(const char *name, bool with_password)
{
	static const char *const names[] = {"Host", "Origin", "Forwarded", "X-Forwarded-Host"};

	for (size_t i = 0; i < COUNT_OF(names); i++)
		if (strcasecmp(name, names[i]) == 0)
			return true;
	return with_password && strcasecmp(name, "Authorization") == 0;
}

/* Origin was checked already. It and Host become the server's own, or it would refuse the LAN. */
static bool send_head(const struct backend *backend, int server, const struct http_head *request,
                      const char *authorization)
{
	char *host = has_port(backend) ? xasprintf("127.0.0.1:%s", backend->address) : xstrdup("localhost");
	struct text text;

	text_start(&text);
	FILE *head = text.stream;

	fprintf(head, "%s %s HTTP/1.%d\r\nHost: %s\r\n", request->method, request->target,
	        request->minor_version, host);
	if (http_header(request, "Origin"))
		fprintf(head, "Origin: http://%s\r\n", host);
	if (has_port(backend))
		fprintf(head, "Authorization: %s\r\n", authorization);
	for (size_t i = 0; i < request->header_count; i++)
		if (!is_replaced(request->headers[i].name, has_port(backend)))
			fprintf(head, "%s: %s\r\n", request->headers[i].name, request->headers[i].value);
	fputs("\r\n", head);
	text_finish(&text);
	bool sent = write_all(server, text.data, text.length);

	free(text.data);
	free(host);
	return sent;
}

bool backend_send(const struct backend *backend, int server, const struct http_head *request,
                  struct http_reader *reader, const char *authorization)
{
	struct http_body body;
	bool chunked = request->framing == HTTP_CHUNKED;
	const char *content;
	ssize_t length;

	if (!send_head(backend, server, request, authorization))
		return false;
	if (request->framing == HTTP_UNFRAMED)
		return true;
	http_body_start(&body, request->framing, request->content_length);
	while ((length = http_read_body(reader, &body, -1, &content)) > 0)
		if (!http_send_piece(server, content, (size_t)length, chunked))
			return false;
	return length == 0 && (!chunked || write_all(server, HTTP_LAST_CHUNK, strlen(HTTP_LAST_CHUNK)));
}
