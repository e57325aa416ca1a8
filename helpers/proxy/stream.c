#include "proxy/stream.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

#include "common/util.h"

/*
 * A direction copies through a small buffer until that fills, then borrows a pipe and splices.
 * Pipes are few and are given back when quiet: their pages count against a limit for the whole user.
 */
#define BUFFER_SIZE 16384
#define PIPE_SIZE (256 * 1024)
#define PIPE_LIMIT 32
#define PIPE_QUIET_MS 1000

struct flow {
	int from, to;
	int pipe[2]; /* -1 while it has none */
	size_t start, pending;
	bool ended, unheard, wants_pipe;
	uint64_t *count;
	char *buffer;
};

static atomic_int pipe_count;

struct http_reader *stream_new_reader(int fd)
{
	struct http_reader *reader = xreallocarray(NULL, 1, sizeof(*reader));

	http_reader_start(reader, fd);
	return reader;
}

bool stream_send(int fd, const void *data, size_t length)
{
	const char *next = data;

	while (length > 0) {
		ssize_t sent = send(fd, next, length, MSG_NOSIGNAL);

		if (sent >= 0) {
			next += sent;
			length -= (size_t)sent;
			continue;
		}
		if (errno != EAGAIN)
			return false;
		poll(&(struct pollfd){.fd = fd, .events = POLLOUT}, 1, -1);
	}
	return true;
}

bool stream_send_text(int fd, const char *text)
{
	return stream_send(fd, text, strlen(text));
}

bool stream_flush(struct http_reader *reader, int fd, uint64_t *count)
{
	size_t start = reader->start;

	reader->start = reader->end;
	*count += reader->end - start;
	return stream_send(fd, reader->data + start, reader->end - start);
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

static void borrow_pipe(struct flow *flow)
{
	if (++pipe_count <= PIPE_LIMIT && pipe2(flow->pipe, O_NONBLOCK | O_CLOEXEC) == 0)
		fcntl(flow->pipe[0], F_SETPIPE_SZ, PIPE_SIZE);
	else
		pipe_count--;
}

static void return_pipe(struct flow *flow)
{
	flow->wants_pipe = false;
	if (flow->pipe[0] < 0)
		return;
	close(flow->pipe[0]);
	close(flow->pipe[1]);
	flow->pipe[0] = flow->pipe[1] = -1;
	pipe_count--;
}

static void end_flow(struct flow *flow)
{
	flow->ended = true;
	flow->pending = 0;
	return_pipe(flow);
}

/* False when the source broke, which must not look like a clean end. */
static bool fill(struct flow *flow)
{
	if (flow->wants_pipe && flow->pipe[0] < 0)
		borrow_pipe(flow);
	ssize_t count = flow->pipe[0] < 0
	                        ? recv(flow->from, flow->buffer, BUFFER_SIZE, 0)
	                        : splice(flow->from, NULL, flow->pipe[1], NULL, PIPE_SIZE, SPLICE_F_NONBLOCK);

	if (count < 0)
		return errno == EAGAIN;
	flow->start = 0;
	flow->pending = (size_t)count;
	flow->wants_pipe = count >= BUFFER_SIZE;
	if (count == 0) {
		shutdown(flow->to, SHUT_WR);
		end_flow(flow);
	}
	return true;
}

static void drain(struct flow *flow)
{
	ssize_t count =
		flow->pipe[0] < 0
			? send(flow->to, flow->buffer + flow->start, flow->pending, MSG_NOSIGNAL)
			: splice(flow->pipe[0], NULL, flow->to, NULL, flow->pending, SPLICE_F_NONBLOCK);

	if (count >= 0) {
		flow->start += (size_t)count;
		flow->pending -= (size_t)count;
		*flow->count += (uint64_t)count;
	} else if (errno != EAGAIN) {
		flow->unheard = true;
		shutdown(flow->from, SHUT_RD);
		end_flow(flow);
	}
}

/* What one socket is awaited for, as the source of one flow and the sink of the other. */
static struct pollfd wait_for(const struct flow *source, const struct flow *sink)
{
	int events = (!source->ended && !source->pending ? POLLIN : 0) | (sink->pending ? POLLOUT : 0);

	/* Once it has sent all, its hang-up is the end. Before that, a hang-up would only make poll spin. */
	return (struct pollfd){.fd = events || source->ended ? source->from : -1, .events = (short)events};
}

/* False when the whole connection is over. */
static bool advance(struct flow *flow, int source_events, int sink_events, bool sink_has_ended)
{
	bool filled = !flow->ended && !flow->pending && (source_events & ~POLLOUT);

	if (filled && !fill(flow))
		return false;
	if (flow->pending && (filled || (sink_events & ~POLLIN)))
		drain(flow);
	return !(sink_has_ended && (sink_events & (POLLHUP | POLLERR)));
}

void stream_relay(struct connection *connection)
{
	char(*buffers)[BUFFER_SIZE] = xreallocarray(NULL, 2, BUFFER_SIZE);
	int client = connection->client, server = connection->server;
	struct flow up = {client, server, {-1, -1}, .count = &connection->sent, .buffer = buffers[0]};
	struct flow down = {server, client, {-1, -1}, .count = &connection->received, .buffer = buffers[1]};

	/* A server that no longer listens may still have an answer on its way; a guest has gone. */
	while (!(up.ended && down.ended) && !down.unheard && !connection->cut) {
		struct pollfd waits[] = {wait_for(&up, &down), wait_for(&down, &up)};
		bool up_quiet = up.pipe[0] >= 0 && !up.pending,
		     down_quiet = down.pipe[0] >= 0 && !down.pending;
		bool up_had_ended = up.ended, down_had_ended = down.ended;

		if (poll(waits, 2, up_quiet || down_quiet ? PIPE_QUIET_MS : -1) == 0) {
			return_pipe(up_quiet ? &up : &down);
			continue;
		}
		if (!advance(&up, waits[0].revents, waits[1].revents, down_had_ended) ||
		    !advance(&down, waits[1].revents, waits[0].revents, up_had_ended))
			break;
		if (up.ended)
			connection->idleness = GUEST_DONE_SENDING;
	}
	return_pipe(&up);
	return_pipe(&down);
	free(buffers);
}
