/* Naming a content by its digest. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

/* SHA-256 in hex. The empty string stands for "nothing". */
struct digest {
	char hex[65];
};

struct digest digest_of(const void *data, size_t length);
bool digest_equal(const struct digest *first, const struct digest *second);
