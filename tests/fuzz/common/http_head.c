/* Any head: its end is found wherever the input is split, and what is accepted holds no line break. */
#include <assert.h>
#include <stdlib.h>
#include <string.h>

#include "common/http.h"
#include "common/util.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static void parse(const uint8_t *data, size_t length, bool request)
{
	char *text = memcpy(xcalloc(length, 1), data, length);
	struct http_head head;

	if (!(request ? http_parse_request : http_parse_response)(text, length, &head)) {
		assert(request ? !strpbrk(head.target, " \t\r\n") : head.status >= 100 && head.status <= 999);
		assert((head.framing == HTTP_LENGTH) == (http_header(&head, "Content-Length") != NULL));
		assert((head.framing == HTTP_CHUNKED) == (http_header(&head, "Transfer-Encoding") != NULL));
		for (size_t index = 0; index < head.header_count; index++) {
			assert(!strpbrk(head.headers[index].name, " :\t\r\n"));
			assert(!strpbrk(head.headers[index].value, "\r\n"));
			http_is_hop_by_hop(&head, head.headers[index].name);
		}
	}
	free(text);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	const char *text = (const char *)data;
	size_t length = http_head_length(text, size, 0), early = http_head_length(text, size / 2, 0);

	assert(length == (early ? early : http_head_length(text, size, size / 2)));
	parse(data, length ? length : size, true);
	parse(data, length ? length : size, false);
	return 0;
}
