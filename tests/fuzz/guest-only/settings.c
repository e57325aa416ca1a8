#include <assert.h>
#include <stdint.h>
#include <string.h>

#include "guest-only/settings.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct settings settings;

	if (!settings_parse((const char *)data, size, &settings))
		return 0;
	for (const char *path = settings.existing; *path; path = list_next(path)) {
		const char *within = path_in_share(&settings, path);
		size_t length = guest_only_length(&settings, path);

		assert(!within || (within > path && within[-1] == '/'));
		assert(length <= strlen(path));
		assert(length == 0 || path[length] == '\0' || path[length] == '/');
	}
	return 0;
}
