/* A reply that is one JSON text, or a stream of server-sent events with one each. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

/* Set the first three members, and zero the others. */
struct events {
	bool is_stream;
	void (*take)(void *context, const char *text, size_t length);
	void *context;

	char *buffer; /* the event's data so far, and then the unfinished line */
	size_t data_length, length, room;
	bool after_return;
};

/* False if a message is longer than RPC_MESSAGE_LIMIT. */
bool events_feed(struct events *events, const char *bytes, size_t length);
/* Hands over a reply that is no stream, and frees the buffer. */
void events_end(struct events *events);
