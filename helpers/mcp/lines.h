/* A socket with a message a line. Neither reading nor writing waits, so no peer can stall the other. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

struct bytes {
	char *data;
	size_t start, end, room;
};

/* Set the descriptor, and zero the rest. */
struct lines {
	int fd;
	bool has_ended, is_too_long;
	struct bytes in, out;
	size_t searched; /* so many bytes of the input are known to hold no line's end */
};

/* Call it when the socket is readable. */
void lines_receive(struct lines *lines);
/* The next whole line, valid until lines_receive, or NULL. */
const char *lines_take(struct lines *lines, size_t *length);
void lines_queue(struct lines *lines, const char *message);
bool lines_are_queued(const struct lines *lines);
/* Sends as much as the socket takes now. */
void lines_flush(struct lines *lines);
