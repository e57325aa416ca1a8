#include "guard/digest.h"

#include <sha2.h>
#include <string.h>

struct digest digest_of(const void *data, size_t length)
{
	struct digest digest;

	SHA256Data(data, length, digest.hex);
	return digest;
}

bool digest_equal(const struct digest *first, const struct digest *second)
{
	return strcmp(first->hex, second->hex) == 0;
}
