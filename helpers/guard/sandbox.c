#include "guard/sandbox.h"

#include <jansson.h>
#include <stdlib.h>

#include "common/confine.h"
#include "common/journal.h"
#include "guard/authors.h"

void sandbox_enter(const struct settings *settings, const char *writable)
{
	static char own_folder[] = ".", live_folder[] = "live", journal_folder[] = AUTHORS_JOURNAL;
	struct words readable;

	words_start(&readable);
	words_add(&readable, own_folder);
	words_add(&readable, live_folder);
	words_add(&readable, journal_folder);
	for (char **root = settings->roots.at; *root; root++)
		words_add(&readable, *root);
	/* jansson seeds its hash tables from /dev/urandom, which cannot be opened once confined. */
	json_object_seed(0);
	journal_boot_id();
	confine(&(struct confinement){.read_paths = (const char *const *)readable.at,
	                              .write_paths = (const char *const[]){writable, NULL}});
	free(readable.at);
}
