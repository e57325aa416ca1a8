/* Any chunked body decodes the same whole as a byte at a time. */
#include <assert.h>
#include <stdlib.h>
#include <string.h>

#include "common/http.h"
#include "common/util.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	char *content = memcpy(xcalloc(size, 1), data, size);
	struct http_body whole, stepped;
	size_t whole_used, used, at = 0;
	ssize_t count = 0, total = 0;

	http_body_start(&whole, HTTP_CHUNKED, 0);
	stepped = whole;
	ssize_t length = http_body_decode(&whole, content, size, &whole_used);

	while (at < size && count >= 0 && !http_body_done(&stepped)) {
		char byte = (char)data[at++];

		count = http_body_decode(&stepped, &byte, 1, &used);
		assert(count != 1 || length < 0 || content[total] == byte);
		total += count;
	}
	assert(length == (count < 0 ? -1 : total));
	assert(whole_used == at && http_body_done(&whole) == http_body_done(&stepped));
	free(content);
	return 0;
}
