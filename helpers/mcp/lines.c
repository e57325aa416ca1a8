#include "mcp/lines.h"

#include <errno.h>
#include <string.h>
#include <sys/socket.h>

#include "common/rpc.h"
#include "common/util.h"

#define PIECE_SIZE ((size_t)64 << 10)

static char *make_room(struct bytes *bytes, size_t more)
{
	if (bytes->start > 0) {
		memmove(bytes->data, bytes->data + bytes->start, bytes->end - bytes->start);
		bytes->end -= bytes->start;
		bytes->start = 0;
	}
	if (bytes->end + more > bytes->room) {
		bytes->room = bytes->end + bytes->end / 2 + more;
		bytes->data = xreallocarray(bytes->data, bytes->room, 1);
	}
	return bytes->data + bytes->end;
}

void lines_receive(struct lines *lines)
{
	ssize_t count = recv(lines->fd, make_room(&lines->in, PIECE_SIZE), PIECE_SIZE, MSG_DONTWAIT);

	if (count > 0)
		lines->in.end += (size_t)count;
	else if (count == 0 || (errno != EAGAIN && errno != EINTR))
		lines->has_ended = true;
}

const char *lines_take(struct lines *lines, size_t *length)
{
	size_t unread = lines->in.end - lines->in.start;

	if (unread == 0 || lines->is_too_long)
		return NULL;
	const char *line = lines->in.data + lines->in.start;
	const char *end = memchr(line + lines->searched, '\n', unread - lines->searched);

	*length = end ? (size_t)(end - line) : unread;
	lines->searched = end ? 0 : unread;
	if (*length > RPC_MESSAGE_LIMIT)
		lines->has_ended = lines->is_too_long = true;
	if (!end || lines->is_too_long)
		return NULL;
	lines->in.start += *length + 1;
	return line;
}

void lines_queue(struct lines *lines, const char *message)
{
	size_t length = strlen(message);

	*(char *)mempcpy(make_room(&lines->out, length + 1), message, length) = '\n';
	lines->out.end += length + 1;
}

bool lines_are_queued(const struct lines *lines)
{
	return lines->out.start < lines->out.end;
}

void lines_flush(struct lines *lines)
{
	struct bytes *out = &lines->out;

	if (!lines_are_queued(lines))
		return;
	ssize_t count =
		send(lines->fd, out->data + out->start, out->end - out->start, MSG_DONTWAIT | MSG_NOSIGNAL);

	if (count > 0)
		out->start += (size_t)count;
	else if (errno != EAGAIN && errno != EINTR)
		out->start = out->end;
}
