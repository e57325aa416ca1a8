#include "proxy/tunnel.h"

#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>

#include "common/util.h"
#include "proxy/hello.h"
#include "proxy/stream.h"

#define COMPANY_PROXY_ANSWER_MS 60000
#define COMPANY_PROXY_HEAD_LIMIT 16384
#define PROXY_LOGIN_REQUIRED 407

struct verdict company_proxy_refusal(int status)
{
	if (status == PROXY_LOGIN_REQUIRED)
		return verdict_of(FAILED,
		                  "the company proxy wants another name or password; see upstream-proxy");
	return verdict_of(FAILED, "the company proxy answered with status %d", status);
}

struct verdict tunnel_ask_company_proxy(struct connection *connection, const struct verdict *allowed)
{
	const struct endpoint *target = &connection->target;
	char *request = xasprintf("CONNECT %s:%u HTTP/1.1\r\nHost: %s:%u\r\n%s\r\n", target->host,
	                          target->port, target->host, target->port, connection->route.authorization);
	char text[COMPANY_PROXY_HEAD_LIMIT];
	size_t length = stream_send_text(connection->server, request)
	                        ? http_receive_head_only(connection->server, text, sizeof(text),
	                                                 COMPANY_PROXY_ANSWER_MS)
	                        : 0;
	struct http_head response;

	free(request);
	if (length == 0 || http_parse_response(text, length, &response))
		return verdict_of(FAILED, "the company proxy gave no valid answer");
	return response.status / 100 == 2 ? *allowed : company_proxy_refusal(response.status);
}

/* Wait for more from the guest, and meanwhile pass on whatever the server says. */
static bool await_guest(struct connection *connection, struct http_reader *guest)
{
	struct pollfd waits[] = {{.fd = connection->client, .events = POLLIN},
	                         {.fd = connection->server, .events = POLLIN}};
	char greeting[1024];

	while (poll(waits, 2, -1) > 0 && !waits[0].revents) {
		ssize_t count = recv(connection->server, greeting, sizeof(greeting), 0);

		if (count <= 0 || !write_waiting(connection->client, greeting, (size_t)count))
			return false;
		connection->received += (uint64_t)count;
	}
	return http_reader_fill(guest, 0) > 0;
}

static struct verdict refuse_hello(const struct connection *connection, const char *fault, const char *name)
{
	static const uint8_t access_denied_alert[] = {21, 3, 3, 0, 2, 2, 49};

	send(connection->client, access_denied_alert, sizeof(access_denied_alert), MSG_NOSIGNAL);
	return verdict_of(BLOCKED_SERVER_NAME, "%s%s", fault, name);
}

struct verdict tunnel_carry(struct connection *connection, struct http_reader *guest,
                            const struct verdict *allowed)
{
	enum hello hello = HELLO_NOT_TLS;
	struct endpoint name;

	if (!stream_send_text(connection->client, "HTTP/1.1 200 Connection established\r\n\r\n"))
		return *allowed;
	/* One address can serve many sites, so the TLS server name must be the host that was allowed. */
	while (connection->target.port == HTTPS_PORT) {
		hello = hello_server_name((uint8_t *)guest->data + guest->start, guest->end - guest->start,
		                          &name);
		if (hello != HELLO_INCOMPLETE)
			break;
		if (!await_guest(connection, guest))
			return *allowed;
	}
	if (hello == HELLO_MALFORMED)
		return refuse_hello(connection, "is malformed", "");
	if (hello == HELLO_NAMED && strcmp(name.host, connection->target.host) != 0)
		return refuse_hello(connection, "names ", name.host);
	if (stream_flush(guest, connection->server, &connection->sent))
		stream_relay(connection);
	return *allowed;
}
