#include "proxy/stream.h"

#include <poll.h>
#include <string.h>
#include <unistd.h>

#include "common/relay.h"
#include "common/util.h"

struct http_reader *stream_new_reader(int fd)
{
	struct http_reader *reader = xreallocarray(NULL, 1, sizeof(*reader));

	http_reader_start(reader, fd);
	return reader;
}

bool stream_send_text(int fd, const char *text)
{
	return write_waiting(fd, text, strlen(text));
}

bool stream_flush(struct http_reader *reader, int fd, uint64_t *count)
{
	size_t start = reader->start;

	reader->start = reader->end;
	*count += reader->end - start;
	return write_waiting(fd, reader->data + start, reader->end - start);
}

bool stream_await_server(struct connection *connection)
{
	struct pollfd waits[] = {{.fd = connection->client}, {.fd = connection->server, .events = POLLIN}};

	do {
		waits[0].events = connection->idleness == BUSY ? POLLRDHUP : 0;
		poll(waits, 2, -1);
		if (waits[0].revents & (POLLHUP | POLLERR))
			return false;
		if (waits[0].revents)
			connection->idleness = GUEST_DONE_SENDING;
	} while (!waits[1].revents);
	return true;
}

static bool is_uncut(const struct two_way *relay)
{
	struct connection *connection = relay->context;

	if (relay->client_done)
		connection->idleness = GUEST_DONE_SENDING;
	return !connection->cut;
}

void stream_relay(struct connection *connection)
{
	struct two_way relay = {connection->client, connection->server, .awaits_answer = true,
	                        .may_go_on = is_uncut, .context = connection};

	relay_both_ways(&relay);
	connection->sent += relay.sent;
	connection->received += relay.received;
}
