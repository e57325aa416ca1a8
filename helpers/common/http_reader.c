#include <errno.h>
#include <poll.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

#include "common/http.h"
#include "common/util.h"

static const struct http_error peer_left = {0, "Closed without a word"};
static const struct http_error cut_short = {400, "The head was cut short"};
static const struct http_error too_slow = {408, "The head took longer than the limit of 30 s"};
static const struct http_error too_long = {431, "The head is over the limit of 64 KiB"};

void http_reader_start(struct http_reader *reader, int fd)
{
	reader->fd = fd;
	reader->start = reader->end = 0;
}

ssize_t http_reader_fill(struct http_reader *reader, int timeout_ms)
{
	memmove(reader->data, reader->data + reader->start, reader->end - reader->start);
	reader->end -= reader->start;
	reader->start = 0;
	if (reader->end == sizeof(reader->data)) {
		errno = ENOBUFS;
		return -1;
	}
	for (;;) {
		int ready = poll(&(struct pollfd){.fd = reader->fd, .events = POLLIN}, 1, timeout_ms);

		if (ready == 0) {
			errno = ETIMEDOUT;
			return -1;
		}
		size_t room = sizeof(reader->data) - reader->end;
		ssize_t count = ready < 0 ? -1 : read(reader->fd, reader->data + reader->end, room);

		if (count > 0)
			reader->end += (size_t)count;
		if (count >= 0 || (errno != EINTR && errno != EAGAIN))
			return count;
	}
}

const struct http_error *http_read_head(struct http_reader *reader, int timeout_ms, char **text,
                                        size_t *length)
{
	long long deadline = now_ms() + timeout_ms;
	size_t seen = 0;

	*text = NULL;
	while (!(*length =
	                 http_head_length(reader->data + reader->start, reader->end - reader->start, seen))) {
		long long left = deadline - now_ms();

		seen = reader->end - reader->start;
		if (seen == HTTP_HEAD_LIMIT)
			return &too_long;
		if (timeout_ms >= 0 && left < 0)
			return &too_slow;
		ssize_t count = http_reader_fill(reader, timeout_ms < 0 ? -1 : (int)left);

		if (count <= 0 && seen == 0)
			return &peer_left;
		if (count <= 0)
			return count < 0 && errno == ETIMEDOUT ? &too_slow : &cut_short;
	}
	*text = memcpy(xcalloc(*length, 1), reader->data + reader->start, *length);
	reader->start += *length;
	return NULL;
}

ssize_t http_read_body(struct http_reader *reader, struct http_body *body, int timeout_ms,
                       const char **content)
{
	while (!http_body_done(body)) {
		if (reader->start == reader->end && http_reader_fill(reader, timeout_ms) <= 0)
			return -1;
		char *data = reader->data + reader->start;
		size_t used;
		ssize_t count = http_body_decode(body, data, reader->end - reader->start, &used);

		reader->start += used;
		*content = data;
		if (count != 0)
			return count;
	}
	return 0;
}

size_t http_receive_head_only(int fd, char *head, size_t size, int timeout_ms)
{
	long long deadline = now_ms() + timeout_ms;
	size_t length = 0;

	for (long long left = timeout_ms; left > 0 && length < size; left = deadline - now_ms()) {
		poll(&(struct pollfd){.fd = fd, .events = POLLIN}, 1, (int)left);
		ssize_t count = recv(fd, head + length, size - length, MSG_PEEK | MSG_DONTWAIT);

		if (count <= 0)
			return 0;
		size_t whole = http_head_length(head, length + (size_t)count, length);
		size_t wanted = whole ? whole - length : (size_t)count;

		if (recv(fd, head + length, wanted, 0) != (ssize_t)wanted)
			return 0;
		length += wanted;
		if (whole)
			return whole;
	}
	return 0;
}
