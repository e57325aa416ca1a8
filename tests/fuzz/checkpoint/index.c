/* A guest writes both of the git indexes that an undo compares. */
#include "checkpoint/git.h"

#include <stdint.h>
#include <stdlib.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	const uint8_t *second = data + size / 2;

	git_same_index(data, size, data, size);
	if (git_same_index(data, size / 2, second, size - size / 2) !=
	    git_same_index(second, size - size / 2, data, size / 2))
		abort();
	return 0;
}
