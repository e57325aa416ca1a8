#include <assert.h>
#include <stdint.h>

#include "guest-net/reply.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	char summary[64];
	int status = reply_status((const char *)data, size);

	assert(status >= 0 && status <= 999);
	reply_summary((const char *)data, size, summary, sizeof(summary));
	for (const char *next = summary; *next; next++)
		assert(*next >= ' ' && *next <= '~');
	return 0;
}
