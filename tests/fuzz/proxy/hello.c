/* Once a hello has been judged, later bytes cannot change the answer. */
#include <assert.h>
#include <string.h>

#include "proxy/hello.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct endpoint name, early_name;
	enum hello whole = hello_server_name(data, size, &name);
	enum hello early = hello_server_name(data, size - size / 8, &early_name);

	assert(early == HELLO_INCOMPLETE || early == whole);
	assert(early != HELLO_NAMED || strcmp(name.host, early_name.host) == 0);
	return 0;
}
