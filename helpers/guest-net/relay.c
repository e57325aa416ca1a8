#include "guest-net/relay.h"

#include <errno.h>
#include <netinet/in.h>
#include <stdio.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

#include "common/http.h"
#include "common/relay.h"
#include "common/socket.h"
#include "common/util.h"
#include "guest-net/addresses.h"
#include "guest-net/reply.h"

/* Longer than the proxy takes to give up on a host, so that its reason is the one reported. */
#define CONNECT_SECONDS 120
#define BODY_SECONDS 1
#define FINISH_SECONDS 2
#define SUMMARY_SIZE 1024
#define SSH_PORT 22
#define HTTP_PORT 80
#define HTTPS_PORT 443

struct reply {
	char text[REPLY_LIMIT];
	size_t length;
};

static bool receive_more(int proxy, struct reply *reply)
{
	size_t room = sizeof(reply->text) - reply->length;
	ssize_t got = room > 0 ? recv(proxy, reply->text + reply->length, room, 0) : 0;

	if (got == 0)
		errno = room > 0 ? ECONNRESET : EMSGSIZE;
	if (got > 0)
		reply->length += (size_t)got;
	return got > 0;
}

static bool ask_proxy(int proxy, const char *host, uint16_t port, struct reply *reply)
{
	char request[1024];
	int length = snprintf(request, sizeof(request), "CONNECT %s:%u HTTP/1.1\r\nHost: %s:%u\r\n\r\n", host,
	                      port, host, port);

	if (!write_all(proxy, request, (size_t)length))
		return false;
	while (http_head_length(reply->text, reply->length, 0) == 0)
		if (!receive_more(proxy, reply))
			return false;
	return true;
}

static void finish_with(int client, const void *last_words, size_t length)
{
	char discarded[4096];

	socket_set_timeout(client, SO_RCVTIMEO, FINISH_SECONDS);
	socket_set_timeout(client, SO_SNDTIMEO, FINISH_SECONDS);
	/* Wait for the request: to some clients, an answer that comes before it is a broken connection. */
	recv(client, discarded, sizeof(discarded), 0);
	if (write_all(client, last_words, length))
		socket_linger(client);
}

/* A greeting and a disconnect message (RFC 4253, 6 and 11.1), whose text ssh prints. */
static void refuse_ssh(int client, const char *reason)
{
	static const char greeting[] = "SSH-2.0-aibox\r\n";
	struct __attribute__((packed)) {
		char greeting[sizeof(greeting) - 1];
		uint32_t packet_length;
		uint8_t padding_length, type;
		uint32_t code, reason_length;
		char rest[SUMMARY_SIZE + 16];
	} message = {.type = 1, .code = htonl(1)};
	size_t length = strlen(reason);
	/* The fields before the reason, the reason, and an empty language tag. */
	size_t unpadded = 14 + length + 4;
	size_t padded = (unpadded + 4 + 7) / 8 * 8;

	memcpy(message.greeting, greeting, sizeof(message.greeting));
	memcpy(message.rest, reason, length + 1);
	message.packet_length = htonl((uint32_t)padded - 4);
	message.padding_length = (uint8_t)(padded - unpadded);
	message.reason_length = htonl((uint32_t)length);
	finish_with(client, &message, sizeof(message.greeting) + padded);
}

/* The client thinks it is connected, so the refusal comes in its port's protocol: HTTP, TLS or SSH. */
static void refuse(int client, int proxy, const char *host, uint16_t port, struct reply *reply)
{
	static const uint8_t tls_access_denied[] = {21, 3, 3, 0, 2, 2, 49};
	int status = reply_status(reply->text, reply->length);
	char summary[SUMMARY_SIZE];

	socket_set_timeout(proxy, SO_RCVTIMEO, BODY_SECONDS);
	while (receive_more(proxy, reply))
		;
	reply_summary(reply->text, reply->length, summary, sizeof(summary));
	fprintf(stderr, "%s:%u: %s\n", host, port, summary);

	if (port == HTTP_PORT && status != 0)
		finish_with(client, reply->text, reply->length);
	else if (port == HTTPS_PORT && status == 403)
		finish_with(client, tls_access_denied, sizeof(tls_access_denied));
	else if (port == SSH_PORT)
		refuse_ssh(client, summary);
	else
		socket_abort(client);
}

static void carry(int client, int proxy, const struct reply *reply)
{
	/* A server that speaks first may have its greeting in the same packet as the reply. */
	size_t head = http_head_length(reply->text, reply->length, 0);

	if (write_all(client, reply->text + head, reply->length - head) &&
	    !relay_both_ways(&(struct two_way){.client = client, .server = proxy})) {
		socket_abort(client);
		socket_abort(proxy);
	}
}

void relay(int client, const char *host, uint16_t port)
{
	struct reply reply = {.length = 0};
	int proxy = tcp_connect_loopback(PROXY_PORT, CONNECT_SECONDS);

	if (proxy < 0 || !ask_proxy(proxy, host, port, &reply)) {
		fprintf(stderr, "%s:%u: no answer from the proxy (%s); on the host, run: aibox status\n",
		        host, port, strerror(errno));
		socket_abort(client);
	} else if (reply_status(reply.text, reply.length) / 100 == 2) {
		carry(client, proxy, &reply);
	} else {
		refuse(client, proxy, host, port, &reply);
	}
	if (proxy >= 0)
		close(proxy);
}
