/* Whatever the guest sends, a name that is accepted is plain text. */
#include <stdint.h>
#include <stdlib.h>

#include "gate/request.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct request request;

	if (size >= REQUEST_PREFIX && request_length((const char *)data) > REQUEST_LIMIT - REQUEST_PREFIX)
		abort();
	if (request_parse((const char *)data, size, &request) && !request_repository_is_plain(&request))
		abort();
	return 0;
}
