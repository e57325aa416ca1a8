#include "common/relay.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <sys/socket.h>
#include <unistd.h>

#include "common/util.h"

/*
 * A direction copies through a small buffer until one read fills it, then borrows a pipe and splices. Pipes
 * are few, and are given back when quiet, since their pages count against a per-user limit.
 */
#define BUFFER_SIZE 16384
#define PIPE_SIZE (256 * 1024)
#define PIPE_LIMIT 32
#define PIPE_QUIET_MS 1000

/* One direction. */
struct flow {
	int from, to;
	int pipe[2]; /* -1 while it has none */
	size_t start, pending;
	bool ended, wants_pipe;
	bool unheard; /* it ended because a write failed */
	uint64_t *count;
	char *buffer;
};

static atomic_int pipe_count;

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
	                        ? 0
	                        : splice(flow->from, NULL, flow->pipe[1], NULL, PIPE_SIZE, SPLICE_F_NONBLOCK);

	/* splice stops at TCP's urgent byte as if nothing followed it. recv steps over it. */
	if (count == 0 || (count < 0 && errno == EAGAIN)) {
		return_pipe(flow);
		count = recv(flow->from, flow->buffer, BUFFER_SIZE, 0);
	}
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

/* What to poll one socket for. It is the source of one flow, and the sink of the other. */
static struct pollfd wait_for(const struct flow *source, const struct flow *sink)
{
	int events = (!source->ended && !source->pending ? POLLIN : 0) | (sink->pending ? POLLOUT : 0);

	/* A socket with nothing to wait for is left out, or its hang-up would make poll spin. */
	return (struct pollfd){.fd = events || source->ended ? source->from : -1, .events = (short)events};
}

static bool may_go_on(const struct two_way *relay)
{
	return !relay->may_go_on || relay->may_go_on(relay);
}

/* False when the relay has to stop. */
static bool advance(const struct two_way *relay, struct flow *flow, int source_events, int sink_events)
{
	bool filled = !flow->ended && !flow->pending && (source_events & ~POLLOUT);

	if ((filled && !fill(flow)) || !may_go_on(relay))
		return false;
	if (flow->pending && (filled || (sink_events & ~POLLIN)))
		drain(flow);
	return !flow->unheard || (relay->awaits_answer && flow->to == relay->server);
}

static bool carry(struct two_way *relay, struct flow *up, struct flow *down)
{
	while (!up->ended || !down->ended) {
		struct pollfd waits[] = {wait_for(up, down), wait_for(down, up)};
		bool up_quiet = up->pipe[0] >= 0 && !up->pending,
		     down_quiet = down->pipe[0] >= 0 && !down->pending;

		if (!may_go_on(relay))
			return false;
		if (poll(waits, 2, up_quiet || down_quiet ? PIPE_QUIET_MS : -1) == 0) {
			return_pipe(up_quiet ? up : down);
			continue;
		}
		/* A peer that had sent all, and now hangs up, will read no more either. */
		bool client_left = up->ended && (waits[0].revents & (POLLHUP | POLLERR));
		bool server_left = down->ended && (waits[1].revents & (POLLHUP | POLLERR));

		if (!advance(relay, up, waits[0].revents, waits[1].revents) ||
		    !advance(relay, down, waits[1].revents, waits[0].revents))
			return false;
		relay->client_done = up->ended;
		if (client_left || server_left)
			break;
	}
	return true;
}

bool relay_both_ways(struct two_way *relay)
{
	/* Not zeroed, so that a quiet connection touches little memory. */
	char(*buffers)[BUFFER_SIZE] = xreallocarray(NULL, 2, BUFFER_SIZE);
	struct flow up = {
		relay->client, relay->server, {-1, -1}, .count = &relay->sent, .buffer = buffers[0]};
	struct flow down = {
		relay->server, relay->client, {-1, -1}, .count = &relay->received, .buffer = buffers[1]};
	bool whole = ioctl(relay->client, FIONBIO, &(int){1}) == 0 &&
	             ioctl(relay->server, FIONBIO, &(int){1}) == 0 && carry(relay, &up, &down);

	return_pipe(&up);
	return_pipe(&down);
	free(buffers);
	return whole;
}
