#include "broker/events.h"

#include <stdlib.h>
#include <string.h>

#include "common/rpc.h"
#include "common/util.h"

#define FIELD "data:"

static void end_line(struct events *events)
{
	size_t length = events->length - events->data_length;

	if (length == 0) {
		if (events->data_length > 0)
			events->take(events->context, events->buffer, events->data_length);
		events->data_length = 0;
	} else if (length >= strlen(FIELD) &&
	           memcmp(events->buffer + events->data_length, FIELD, strlen(FIELD)) == 0) {
		/* To JSON, spaces in the place of the field's name are as good as the line break. */
		memset(events->buffer + events->data_length, ' ', strlen(FIELD));
		events->data_length = events->length;
	}
	events->length = events->data_length;
}

static bool add_byte(struct events *events, char byte)
{
	if (events->length == RPC_MESSAGE_LIMIT)
		return false;
	if (events->length == events->room) {
		events->room = events->room ? 2 * events->room : BUFSIZ;
		events->buffer = xreallocarray(events->buffer, events->room, 1);
	}
	events->buffer[events->length++] = byte;
	return true;
}

bool events_feed(struct events *events, const char *bytes, size_t length)
{
	for (const char *at = bytes; at < bytes + length; at++) {
		if (!events->is_stream || (*at != '\r' && *at != '\n')) {
			if (!add_byte(events, *at))
				return false;
		} else if (*at == '\r' || !events->after_return) {
			end_line(events);
		}
		events->after_return = *at == '\r';
	}
	return true;
}

void events_end(struct events *events)
{
	if (!events->is_stream && events->length > 0)
		events->take(events->context, events->buffer, events->length);
	free(events->buffer);
	events->buffer = NULL;
}
