#include "checkpoint/report.h"
#include "common/util.h"

#include <stdint.h>
#include <stdlib.h>
#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	static FILE *nowhere;
	struct manifest manifest;

	if (!nowhere)
		nowhere = fopen("/dev/null", "we");
	if (manifest_parse(&manifest, memcpy(xcalloc(size, 1), data, size), size)) {
		for (size_t i = manifest.count; i-- > 0;) {
			const char *path = manifest.entries[i].path;

			if (manifest_find(&manifest, path) != &manifest.entries[i] || *path == '/' ||
			    strstr(path, "/../"))
				abort();
			report_string(nowhere, path);
		}
		report_summary(nowhere, &manifest);
	}
	manifest_free(&manifest);
	return 0;
}
