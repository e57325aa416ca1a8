/* Whatever a peer sends, the messages do not depend on how the bytes were split. */
#include <stdlib.h>

#include "ide/websocket.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static void add_up(void *context, const char *message, size_t length)
{
	uint64_t *sum = context;

	for (size_t index = 0; index < length; index++)
		*sum = *sum * 31 + (uint8_t)message[index];
	*sum += length + 1;
}

static uint64_t decode(bool is_client, const uint8_t *data, size_t size, size_t piece)
{
	struct websocket socket = {.fd = -1, .is_client = is_client};
	uint64_t sum = 0;

	for (size_t done = 0; done < size && websocket_feed(&socket, data + done, piece, add_up, &sum);)
		done += piece;
	websocket_close(&socket);
	return sum;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	for (int is_client = 0; is_client < 2; is_client++)
		if (decode(is_client, data, size, size) != decode(is_client, data, size, 1))
			abort();
	return 0;
}
