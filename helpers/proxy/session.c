#include "proxy/session.h"

#include <poll.h>
#include <stdlib.h>
#include <string.h>

#include "common/socket.h"
#include "common/util.h"
#include "proxy/ask.h"
#include "proxy/dial.h"
#include "proxy/exchange.h"
#include "proxy/netlog.h"
#include "proxy/recent.h"
#include "proxy/reply.h"
#include "proxy/stream.h"
#include "proxy/tunnel.h"

static struct verdict aim(struct connection *connection, const struct endpoint *target, bool may_reuse)
{
	connection->sent = connection->received = 0;
	/* An idle server with something to read has closed or is out of step, so it is not reused. */
	if (connection->server >= 0 &&
	    (!may_reuse || poll(&(struct pollfd){.fd = connection->server, .events = POLLIN}, 1, 0) != 0))
		connection_drop_server(connection);
	struct verdict verdict = connection_aim(connection, target);

	return verdict.may_ask ? ask_user(connection, &verdict) : verdict;
}

static void serve_host_port(struct connection *connection)
{
	struct endpoint target = connection_host_port_target(connection);
	struct verdict verdict = aim(connection, &target, false);
	struct netlog_entry entry = {0};

	if (verdict.reason == ALLOWED)
		verdict = connection->crowded_out ? verdict_of(FAILED, "%s", over_the_limit.reason)
		                                  : dial(connection, &verdict);
	netlog_verdict(&entry, connection, &verdict);
	if (verdict.reason != ALLOWED)
		return;
	stream_relay(connection);
	netlog_end(&entry, connection, &verdict);
}

static void serve_connect(struct connection *connection, struct http_reader *guest,
                          const struct endpoint *target)
{
	struct verdict verdict = aim(connection, target, false);
	struct netlog_entry entry = {0};

	if (verdict.reason == ALLOWED)
		verdict = dial(connection, &verdict);
	if (verdict.reason == ALLOWED && connection->route.kind != COMPANY_PROXY_NONE)
		verdict = tunnel_ask_company_proxy(connection, &verdict);
	netlog_verdict(&entry, connection, &verdict);
	if (verdict.reason != ALLOWED) {
		reply_refusal(connection, &verdict);
		return;
	}
	verdict = tunnel_carry(connection, guest, &verdict);
	if (verdict.reason == ALLOWED)
		netlog_end(&entry, connection, &verdict);
	else
		netlog_verdict(&entry, connection, &verdict);
}

/* A kept server may close just as a request leaves, so only what is safe to send twice goes to one. */
static bool is_repeatable(const struct request *request)
{
	return !request->has_body &&
	       (strcmp(request->head.method, "GET") == 0 || strcmp(request->head.method, "HEAD") == 0);
}

/* True when another request may follow. */
static bool serve_plain(struct connection *connection, struct http_reader *guest,
                        const struct request *request)
{
	struct verdict verdict = aim(connection, &request->target, is_repeatable(request)), failure;
	bool reused = connection->server >= 0;
	struct netlog_entry entry = {0};

	if (verdict.reason == ALLOWED && !reused)
		verdict = dial(connection, &verdict);
	netlog_verdict(&entry, connection, &verdict);
	if (verdict.reason != ALLOWED) {
		reply_refusal(connection, &verdict);
		return false;
	}
	enum exchange_end end = exchange(connection, guest, request, &failure);

	if (end == EXCHANGE_UNANSWERED && reused && !connection->cut) {
		failure = dial(connection, &verdict);
		if (failure.reason == ALLOWED)
			end = exchange(connection, guest, request, &failure);
	}
	if (end == EXCHANGE_PERSISTS || end == EXCHANGE_CLOSES || connection->cut) {
		netlog_end(&entry, connection, &verdict);
		return end == EXCHANGE_PERSISTS;
	}
	netlog_verdict(&entry, connection, &failure);
	reply_refusal(connection, &failure);
	return false;
}

static bool serve_request(struct connection *connection, struct http_reader *guest)
{
	const struct http_error *error = NULL;
	struct request request;
	char *text = NULL;
	size_t length = 0;

	connection->idleness = NO_REQUEST;
	if (!connection->crowded_out)
		error = http_read_head(guest, HTTP_HEAD_SECONDS * 1000, &text, &length);
	connection->idleness = BUSY;
	if (connection->crowded_out)
		error = &over_the_limit;
	if (!error && after_prefix(text, "GET " RECENT_PATH " ")) {
		free(text);
		reply_recent(connection->client);
		return false;
	}
	if (!error)
		error = request_parse(&request, text, length);
	if (!error && !request.path) {
		/* A tunnel can last for hours, and needs nothing more of its head. */
		free(text);
		serve_connect(connection, guest, &request.target);
		return false;
	}
	if (error && error->status)
		reply_error(connection->client, error);
	bool persists = !error && serve_plain(connection, guest, &request);

	free(text);
	return persists;
}

void session_run(struct connection *connection)
{
	if (connection->host_port) {
		serve_host_port(connection);
		return;
	}
	struct http_reader *guest = stream_new_reader(connection->client);

	while (serve_request(connection, guest) && !connection->cut)
		continue;
	free(guest);
	connection_drop_server(connection);
	connection->idleness = NO_REQUEST;
	socket_linger(connection->client);
}
