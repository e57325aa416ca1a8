#include "proxy/exchange.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>

#include "common/process.h"
#include "common/util.h"
#include "proxy/reply.h"
#include "proxy/stream.h"
#include "proxy/tunnel.h"

#define UPLOAD_STACK_SIZE (128 * 1024)
#define UPLOAD_LINGER_SECONDS 2

enum { SWITCHING = 101, FIRST_FINAL = 200, NO_CONTENT = 204, NOT_MODIFIED = 304, PROXY_LOGIN = 407 };

struct exchange {
	struct connection *connection;
	const struct request *request;
	struct http_reader *guest, *server;
	struct verdict *failure;
	atomic_bool upload_broke;
	bool server_persists;
};

/* In a thread of its own, since a server may answer before it has read the body, or while it does. */
static void *upload(void *argument)
{
	struct exchange *exchange = argument;
	const struct http_head *head = &exchange->request->head;
	bool chunked = head->framing == HTTP_CHUNKED, wanted = true;
	int server = exchange->connection->server;
	struct http_body body;
	const char *content;
	ssize_t length;

	http_body_start(&body, head->framing, head->content_length);
	while ((length = http_read_body(exchange->guest, &body, -1, &content)) > 0) {
		wanted = wanted && http_send_piece(server, content, (size_t)length, chunked);
		exchange->connection->sent += wanted ? (uint64_t)length : 0;
	}
	if (length < 0) {
		exchange->upload_broke = true;
		shutdown(server, SHUT_RDWR);
	} else if (wanted && chunked) {
		stream_send_text(server, HTTP_LAST_CHUNK);
	}
	return NULL;
}

static void stop_upload(const struct connection *connection, pthread_t thread, bool answered)
{
	struct timespec deadline = {.tv_sec = policy_now() + UPLOAD_LINGER_SECONDS};

	shutdown(connection->server, SHUT_RDWR);
	if (answered)
		shutdown(connection->client, SHUT_WR);
	if (pthread_timedjoin_np(thread, NULL, &deadline) == 0)
		return;
	shutdown(connection->client, SHUT_RD);
	pthread_join(thread, NULL);
}

/* 1 when the server's reader holds bytes, 0 at the server's end, and -1 when either peer broke. */
static int await_bytes(struct exchange *exchange)
{
	if (exchange->server->start < exchange->server->end)
		return 1;
	if (!stream_await_server(exchange->connection))
		return -1;
	ssize_t count = http_reader_fill(exchange->server, -1);

	return count > 0 ? 1 : (int)count;
}

/* A body that breaks off gets no last chunk, so the guest can tell. */
static bool download(struct exchange *exchange, const struct http_head *response, bool chunked)
{
	struct http_reader *reader = exchange->server;
	bool framed = response->framing != HTTP_UNFRAMED;
	int client = exchange->connection->client;
	struct http_body body;

	http_body_start(&body, response->framing, response->content_length);
	while (!framed || !http_body_done(&body)) {
		int state = await_bytes(exchange);

		if (state == 0 && !framed)
			break;
		if (state <= 0)
			return false;
		char *data = reader->data + reader->start;
		size_t used = reader->end - reader->start;
		ssize_t length = framed ? http_body_decode(&body, data, used, &used) : (ssize_t)used;

		reader->start += used;
		if (length < 0 || !http_send_piece(client, data, (size_t)length, chunked))
			return false;
		exchange->connection->received += (uint64_t)length;
	}
	return !chunked || stream_send_text(client, HTTP_LAST_CHUNK);
}

static bool send_head(int fd, char *head)
{
	bool sent = stream_send_text(fd, head);

	free(head);
	return sent;
}

static enum exchange_end switch_protocols(struct exchange *exchange, const struct http_head *response)
{
	struct connection *connection = exchange->connection;

	if (!exchange->request->upgrade) {
		*exchange->failure = verdict_of(FAILED, "the server switched protocols unasked");
		return EXCHANGE_FAILED;
	}
	if (send_head(connection->client, response_head_for_guest(response, HTTP_UNFRAMED, false)) &&
	    stream_flush(exchange->server, connection->client, &connection->received) &&
	    stream_flush(exchange->guest, connection->server, &connection->sent))
		stream_relay(connection);
	return EXCHANGE_CLOSES;
}

/* A company proxy's error page may quote our request, with the password in Proxy-Authorization. */
static bool may_quote_password(const struct connection *connection, const struct http_head *response)
{
	const char *type = http_header(response, "Content-Type");

	return *connection->route.authorization && response->status >= 400 && type &&
	       strcasestr(type, "html");
}

static enum exchange_end pass_response(struct exchange *exchange, const struct http_head *response)
{
	struct connection *connection = exchange->connection;
	const struct request *request = exchange->request;
	bool bodiless = strcmp(request->head.method, "HEAD") == 0 || response->status == NO_CONTENT ||
	                response->status == NOT_MODIFIED;
	enum http_framing framing = response->framing;

	if (response->status == SWITCHING)
		return switch_protocols(exchange, response);
	if (response->status == PROXY_LOGIN && connection->route.kind != COMPANY_PROXY_NONE) {
		*exchange->failure = company_proxy_refusal(response->status);
		return EXCHANGE_FAILED;
	}
	if (may_quote_password(connection, response)) {
		reply_error(
			connection->client,
			&(struct http_error){response->status, "Error from the server or the company proxy"});
		return EXCHANGE_CLOSES;
	}
	if (framing != HTTP_LENGTH)
		framing = request->head.minor_version == 1 && !bodiless ? HTTP_CHUNKED : HTTP_UNFRAMED;
	if (!send_head(connection->client, response_head_for_guest(response, framing, request->persistent)) ||
	    (!bodiless && !download(exchange, response, framing == HTTP_CHUNKED)) || !request->persistent)
		return EXCHANGE_CLOSES;
	/* No reuse through a company proxy: some pass a second request on unread, with the password. */
	exchange->server_persists = connection->route.kind == COMPANY_PROXY_NONE &&
	                            (bodiless || response->framing != HTTP_UNFRAMED) &&
	                            response->minor_version == 1 &&
	                            !http_header_has_token(response, "Connection", "close") &&
	                            exchange->server->start == exchange->server->end;
	return EXCHANGE_PERSISTS;
}

static enum exchange_end respond(struct exchange *exchange)
{
	enum exchange_end end = EXCHANGE_FAILED;
	struct http_head response;

	for (bool first = true, interim = true; interim; first = false) {
		char *text;
		size_t length;

		if (await_bytes(exchange) <= 0) {
			*exchange->failure =
				verdict_of(FAILED, "the connection closed before an answer came");
			return first ? EXCHANGE_UNANSWERED : EXCHANGE_FAILED;
		}
		const struct http_error *error =
			http_read_head(exchange->server, HTTP_HEAD_SECONDS * 1000, &text, &length);

		if (!error)
			error = http_parse_response(text, length, &response);
		interim = !error && response.status < FIRST_FINAL && response.status != SWITCHING;
		if (error)
			*exchange->failure =
				verdict_of(FAILED, "its answer is not valid HTTP: %s", error->reason);
		else if (!interim)
			end = pass_response(exchange, &response);
		else if (exchange->request->head.minor_version == 1)
			send_head(exchange->connection->client,
			          response_head_for_guest(&response, HTTP_UNFRAMED, true));
		free(text);
	}
	return end;
}

enum exchange_end exchange(struct connection *connection, struct http_reader *guest,
                           const struct request *request, struct verdict *failure)
{
	static const struct http_error bad_body = {400, "The request's body is malformed or cut short"};
	struct http_reader *server = stream_new_reader(connection->server);
	struct exchange state = {connection, request, guest, server, failure, false, false};
	enum exchange_end end = EXCHANGE_UNANSWERED;
	pthread_t uploader;

	if (!send_head(connection->server, request_head_for_server(request, &connection->route))) {
		*failure = verdict_of(FAILED, "the connection closed before the request was sent");
	} else if (!request->has_body) {
		end = respond(&state);
	} else if (!thread_start(&uploader, UPLOAD_STACK_SIZE, upload, &state)) {
		*failure = verdict_of(FAILED, "the host cannot start another thread");
	} else {
		end = respond(&state);
		if (end == EXCHANGE_UNANSWERED && state.upload_broke) {
			reply_error(connection->client, &bad_body);
			end = EXCHANGE_CLOSES;
		}
		stop_upload(connection, uploader, end == EXCHANGE_CLOSES);
	}
	if (!state.server_persists)
		connection_drop_server(connection);
	free(server);
	return end;
}
