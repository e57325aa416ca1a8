#include "checkpoint/report.h"
#include "common/util.h"

#include <stdint.h>
#include <stdlib.h>
#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static bool leads_to(const void *wanted, const char *path)
{
	return path_within(wanted, path);
}

static bool is_link(enum kind kind, const char *path)
{
	(void)path;
	return kind == KIND_LINK;
}

/* A filter must give just the entries of the whole manifest that pass it, and survive a damaged text. */
static void check_filter(const struct manifest *whole, bool is_sound, size_t size)
{
	const char *wanted = is_sound ? whole->entries[size % whole->count].path : "a/b";
	struct manifest_filter filter = {leads_to, wanted, is_link};
	struct manifest part;
	bool parsed = manifest_parse_where(&part, whole->text, size, &filter);
	size_t passed = 0;

	for (size_t i = 0; is_sound && i < whole->count; i++)
		if ((leads_to(wanted, whole->entries[i].path) || whole->entries[i].kind == KIND_LINK) &&
		    (!parsed || passed == part.count ||
		     part.entries[passed++].path != whole->entries[i].path))
			abort();
	if (is_sound && passed != part.count)
		abort();
	manifest_free(&part);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	static FILE *nowhere;
	struct manifest manifest;

	if (!nowhere)
		nowhere = fopen("/dev/null", "we");

	bool is_sound = manifest_parse(&manifest, memcpy(xcalloc(size, 1), data, size), size);

	check_filter(&manifest, is_sound, size);
	if (is_sound) {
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
