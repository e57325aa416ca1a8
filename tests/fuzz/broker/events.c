/* A stream gives the same messages, however it is cut into pieces. */
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include "broker/events.h"
#include "common/text.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static void take(void *stream, const char *message, size_t length)
{
	fwrite(message, 1, length, stream);
	fputc('\n', stream);
}

static void read_in_pieces(struct text *messages, const char *data, size_t size, size_t piece)
{
	text_start(messages);
	struct events events = {.is_stream = true, .take = take, .context = messages->stream};

	for (size_t at = 0; at < size; at += piece)
		events_feed(&events, data + at, size - at < piece ? size - at : piece);
	events_end(&events);
	text_finish(messages);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct text whole, cut;

	read_in_pieces(&whole, (const char *)data, size, size);
	read_in_pieces(&cut, (const char *)data, size, 1 + size % 3);
	if (whole.length != cut.length || memcmp(whole.data, cut.data, cut.length) != 0 ||
	    whole.length > size)
		abort();
	free(whole.data);
	free(cut.data);
	return 0;
}
