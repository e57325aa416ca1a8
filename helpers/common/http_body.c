/* The framing of a body, decoded a byte at a time so that no split of the input matters. */
#include <stdio.h>
#include <string.h>

#include "common/http.h"
#include "common/number.h"
#include "common/util.h"

/* Bytes between two pieces of content: a size line with its extensions, or the trailers. */
#define OVERHEAD_LIMIT 8192
#define CHUNK_SIZE_LIMIT (UINT64_C(1) << 56)

enum {
	DONE,
	BROKEN,
	CONTENT,
	CHUNK,
	CHUNK_CR,
	CHUNK_LF,
	SIZE_START,
	SIZE,
	EXTENSION,
	SIZE_LF,
	TRAILER_START,
	TRAILER,
	TRAILER_LF,
	LAST_LF,
};

void http_body_start(struct http_body *body, enum http_framing framing, uint64_t content_length)
{
	*body = (struct http_body){.state = DONE};
	if (framing == HTTP_CHUNKED)
		body->state = SIZE_START;
	else if (framing == HTTP_LENGTH && content_length > 0)
		*body = (struct http_body){.state = CONTENT, .remaining = content_length};
}

bool http_body_done(const struct http_body *body)
{
	return body->state == DONE;
}

static int after_size_digit(struct http_body *body, unsigned char byte)
{
	int digit = hex_digit((char)byte);

	if (digit < 0 || body->remaining >= CHUNK_SIZE_LIMIT)
		return BROKEN;
	body->remaining = body->remaining * 16 + (unsigned)digit;
	return SIZE;
}

static int next_state(struct http_body *body, unsigned char byte)
{
	bool text = byte == '\t' || (byte >= ' ' && byte != 0x7f);

	switch (body->state) {
	case CHUNK_CR:
		return byte == '\r' ? CHUNK_LF : BROKEN;
	case CHUNK_LF:
		return byte == '\n' ? SIZE_START : BROKEN;
	case SIZE_START:
		return after_size_digit(body, byte);
	case SIZE:
		return byte == '\r' ? SIZE_LF : byte == ';' ? EXTENSION : after_size_digit(body, byte);
	case EXTENSION:
		return byte == '\r' ? SIZE_LF : text ? EXTENSION : BROKEN;
	case SIZE_LF:
		return byte != '\n' ? BROKEN : body->remaining > 0 ? CHUNK : TRAILER_START;
	case TRAILER_START:
		return byte == '\r' ? LAST_LF : text ? TRAILER : BROKEN;
	case TRAILER:
		return byte == '\r' ? TRAILER_LF : text ? TRAILER : BROKEN;
	case TRAILER_LF:
		return byte == '\n' ? TRAILER_START : BROKEN;
	case LAST_LF:
		return byte == '\n' ? DONE : BROKEN;
	default:
		return BROKEN;
	}
}

ssize_t http_body_decode(struct http_body *body, char *data, size_t length, size_t *used)
{
	size_t in = 0, out = 0;

	while (in < length && body->state != DONE && body->state != BROKEN) {
		if (body->state != CONTENT && body->state != CHUNK) {
			unsigned char byte = (unsigned char)data[in++];

			body->state = ++body->overhead > OVERHEAD_LIMIT ? BROKEN : next_state(body, byte);
			continue;
		}
		size_t count = body->remaining < length - in ? (size_t)body->remaining : length - in;

		if (out != in)
			memmove(data + out, data + in, count);
		in += count;
		out += count;
		body->remaining -= count;
		body->overhead = 0;
		if (body->remaining == 0)
			body->state = body->state == CHUNK ? CHUNK_CR : DONE;
	}
	*used = in;
	return body->state == BROKEN ? -1 : (ssize_t)out;
}

bool http_send_piece(int fd, const char *content, size_t length, bool chunked)
{
	char size[24];

	if (!chunked || length == 0)
		return write_waiting(fd, content, length);
	snprintf(size, sizeof(size), "%zx\r\n", length);
	return write_waiting(fd, size, strlen(size)) && write_waiting(fd, content, length) &&
	       write_waiting(fd, "\r\n", 2);
}
