#include <assert.h>
#include <stdlib.h>
#include <string.h>

#include "common/util.h"
#include "guest-web-login/access.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	static char authorization[] = "Basic SECRET";
	static const struct secrets secrets = {"SECRET", "name=SECRET", "", authorization};
	static struct http_head head;
	char *text = memcpy(xcalloc(size + 1, 1), data, size);
	bool knows_secret = memmem(data, size, "SECRET", 6);
	size_t length = http_head_length(text, size, 0);

	assert(knows_secret || !access_form_is_right(text + length, &secrets));
	if (length > 0 && !http_parse_request(text, length, &head)) {
		assert(access_decide(&head, &secrets) != ACCESS_GRANTED || knows_secret);
		assert(!strpbrk(access_local_path(head.target), "\r\n"));
	}
	free(text);
	return 0;
}
