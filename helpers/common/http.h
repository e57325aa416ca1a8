/*
 * HTTP/1.x heads and bodies from a peer that is not trusted. Odd input is refused, never repaired:
 * lines end in CRLF, and folding, control bytes, a space before the colon, a repeated Host or
 * Content-Length, both framings at once and any transfer coding but "chunked" are errors.
 */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/types.h>

#define HTTP_HEAD_LIMIT ((size_t)64 * 1024)
#define HTTP_HEAD_SECONDS 30
#define HTTP_HEADER_LIMIT 200

struct http_header {
	const char *name;
	const char *value;
};

enum http_framing { HTTP_UNFRAMED, HTTP_LENGTH, HTTP_CHUNKED };

/* The strings point into the text that was parsed. An unframed request has no body. */
struct http_head {
	const char *method, *target; /* of a request */
	int status;                  /* of a response */
	const char *reason;
	int minor_version;
	enum http_framing framing;
	uint64_t content_length;
	size_t header_count;
	struct http_header headers[HTTP_HEADER_LIMIT];
};

/* What to answer. Status 0 means that the peer left before it sent anything. */
struct http_error {
	int status;
	const char *reason;
};

/*
 * The length of the head that data starts with, or 0 while it is incomplete. A bare LF also ends
 * it, for the parser to refuse. The first `seen` bytes are known to hold no end.
 */
size_t http_head_length(const char *data, size_t length, size_t seen);

/* Parse a whole head in place, and return NULL on success. */
const struct http_error *http_parse_request(char *text, size_t length, struct http_head *head);
const struct http_error *http_parse_response(char *text, size_t length, struct http_head *head);

/* The first value of a header, or NULL. Names and tokens are compared without case. */
const char *http_header(const struct http_head *head, const char *name);
bool http_header_has_token(const struct http_head *head, const char *name, const char *token);
/* True for a header that concerns one connection only, and so must not be passed on. */
bool http_is_hop_by_hop(const struct http_head *head, const char *name);

/* Bodies (http_body.c). The fields are the decoder's own. */
struct http_body {
	int state;
	uint64_t remaining;
	size_t overhead;
};

void http_body_start(struct http_body *body, enum http_framing framing, uint64_t content_length);
bool http_body_done(const struct http_body *body);
/*
 * Decode in place, and return how many bytes of content now start data, or -1 for bad framing.
 * *used is the input consumed: all of it, unless the body ended. Trailers are dropped.
 */
ssize_t http_body_decode(struct http_body *body, char *data, size_t length, size_t *used);
/* Send a piece of a body. An empty one sends nothing, since as a chunk it would end the body. */
bool http_send_piece(int fd, const char *content, size_t length, bool chunked);
#define HTTP_LAST_CHUNK "0\r\n\r\n"

/* Reading from a socket (http_reader.c). The bytes from start to end are read but not yet used. */
struct http_reader {
	int fd;
	size_t start, end;
	char data[HTTP_HEAD_LIMIT];
};

void http_reader_start(struct http_reader *reader, int fd);
/* Wait for more bytes: return their count, 0 at the end, or -1. A negative timeout is none. */
ssize_t http_reader_fill(struct http_reader *reader, int timeout_ms);
/* Read a whole head within the time. *text is a copy that the caller parses and frees. */
const struct http_error *http_read_head(struct http_reader *reader, int timeout_ms, char **text,
                                        size_t *length);
/*
 * Read the next piece of a body; *content is valid until the reader's next use. Return its length,
 * 0 when the body is complete, or -1 for bad framing, an early end or timeout_ms of silence.
 */
ssize_t http_read_body(struct http_reader *reader, struct http_body *body, int timeout_ms,
                       const char **content);

/*
 * Read a head from a socket, and not one byte more, for when another protocol follows it. Return its
 * length, or 0 if no whole head of at most that size came within the time.
 */
size_t http_receive_head_only(int fd, char *head, size_t size, int timeout_ms);
