/* However a reply is split, the key is not in what goes out, and nothing else is lost or waits past a line.
 */
#include <assert.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include "broker/mask.h"
#include "common/util.h"

#define KEY "sk-sk-0123456789"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	char *text = memcpy(xcalloc(size, 1), data, size);
	size_t step = size ? data[0] % 32U + 1 : 1, sent = 0;

	for (size_t arrived = 0; arrived < size;) {
		arrived = arrived + step < size ? arrived + step : size;
		sent += mask_key(text + sent, arrived - sent, KEY);
		assert(arrived - sent < strlen(KEY) && (text[arrived - 1] != '\n' || sent == arrived));
	}
	assert(!memmem(text, size, KEY, strlen(KEY)));
	for (size_t at = 0; at < size; at++)
		assert(text[at] == (char)data[at] || (text[at] == '*' && strchr(KEY, data[at])));
	free(text);
	return 0;
}
