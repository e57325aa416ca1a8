#include "guest-net/stream.h"

#include <errno.h>
#include <poll.h>
#include <sys/socket.h>
#include <sys/time.h>

#include "common/socket.h"
#include "common/util.h"

#define BUFFER_SIZE (64 * 1024)
#define FINISH_SECONDS 2

struct flow {
	int from, to;
	size_t start, end;
	bool ended, failed;
	char data[BUFFER_SIZE];
};

void stream_set_timeout(int fd, int seconds)
{
	socket_set_timeout(fd, SO_RCVTIMEO, seconds);
	socket_set_timeout(fd, SO_SNDTIMEO, seconds);
}

void stream_finish_with(int fd, const void *data, size_t length)
{
	char discarded[4096];

	stream_set_timeout(fd, FINISH_SECONDS);
	/* Some clients take bytes that come before their request for a fault of the connection. */
	recv(fd, discarded, sizeof(discarded), 0);
	if (write_all(fd, data, length))
		socket_linger(fd);
}

/* The buffer is left untouched, so that a quiet connection costs little memory. */
static void flow_start(struct flow *flow, int from, int to)
{
	flow->from = from;
	flow->to = to;
	flow->start = flow->end = 0;
	flow->ended = flow->failed = false;
}

static struct pollfd flow_wait(const struct flow *flow)
{
	if (flow->ended)
		return (struct pollfd){.fd = -1};
	if (flow->start < flow->end)
		return (struct pollfd){.fd = flow->to, .events = POLLOUT};
	return (struct pollfd){.fd = flow->from, .events = POLLIN};
}

static bool must_wait(void)
{
	return errno == EAGAIN || errno == EINTR;
}

static void flow_receive(struct flow *flow)
{
	ssize_t got = recv(flow->from, flow->data, sizeof(flow->data), MSG_DONTWAIT);

	flow->start = 0;
	flow->end = got > 0 ? (size_t)got : 0;
	flow->failed = got < 0 && !must_wait();
	flow->ended = got == 0;
	if (flow->ended)
		shutdown(flow->to, SHUT_WR);
}

static void flow_send(struct flow *flow)
{
	ssize_t sent = send(flow->to, flow->data + flow->start, flow->end - flow->start, MSG_DONTWAIT);

	if (sent >= 0)
		flow->start += (size_t)sent;
	else
		flow->failed = !must_wait();
}

static void flow_advance(struct flow *flow)
{
	if (flow->start == flow->end)
		flow_receive(flow);
	if (flow->start < flow->end)
		flow_send(flow);
}

void stream_join(int one, int other)
{
	struct flow flows[2];

	flow_start(&flows[0], one, other);
	flow_start(&flows[1], other, one);
	while (!flows[0].ended || !flows[1].ended) {
		struct pollfd waits[] = {flow_wait(&flows[0]), flow_wait(&flows[1])};

		poll(waits, COUNT_OF(waits), -1);
		for (size_t i = 0; i < COUNT_OF(waits); i++)
			if (waits[i].revents)
				flow_advance(&flows[i]);
		if (flows[0].failed || flows[1].failed) {
			socket_abort(one);
			socket_abort(other);
			return;
		}
	}
}
