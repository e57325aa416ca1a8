#include "checkpoint/elsewhere.h"

#include "checkpoint/report.h"

#include <stdlib.h>
#include <string.h>

#define ITEMS_SHOWN 100

struct survey {
	struct run_journal *run;
	struct plan *plan;
	char **folders;
	/* Each uncovered path, with the length of the folder that it is counted under as its size. */
	struct manifest found;
};

/* The length of the path up to the end of the first name that starts at or after the offset. */
static size_t through_name(const char *path, size_t offset)
{
	return path[offset] ? (size_t)(strchrnul(path + offset + 1, '/') - path) : offset;
}

/* For a path from the run's root: how much of it names what is left out, or 0 if it is covered. */
static size_t uncovered_length(struct plan *plan, const char *path)
{
	struct manifest *sides[] = {&plan->from.manifest, &plan->to.manifest};
	const struct scopes *scopes = &sides[0]->scopes;

	if (scopes_reach(scopes, path) == REACH_OUTSIDE) {
		size_t same = 0;

		while (path[same] && path[same] == scopes->paths[0][same])
			same++;
		return (size_t)(strchrnul(path + same, '/') - path);
	}
	for (size_t i = 0; i < COUNT_OF(sides); i++) {
		const struct entry *nearest = manifest_find_nearest(sides[i], path);

		if (entry_is(nearest, KIND_SKIPPED) || entry_is(nearest, KIND_UNSAVED))
			return strlen(nearest->path);
	}
	return 0;
}

static void consider(void *context, const struct journal_record *record)
{
	struct survey *survey = context;
	const char *path = journal_key(record);
	const char *in_run = survey->plan ? path_from(survey->run->root, path) : NULL;
	size_t length = strlen(path);

	/* A file that the guest made and deleted again has changed nothing. */
	if (!record->exists && record->existed < survey->run->mark)
		return;
	if (in_run) {
		length = uncovered_length(survey->plan, in_run);
		if (length == 0)
			return;
		length += (size_t)(in_run - path);
	}
	for (char **folder = survey->folders; !in_run && *folder; folder++)
		if (path_within(path, *folder))
			length = through_name(path, strlen(*folder));
	manifest_add(&survey->found, (struct entry){.path = path, .size = (long long)length});
}

static int compare_entries(const void *a, const void *b)
{
	return path_order(((const struct entry *)a)->path, ((const struct entry *)b)->path);
}

void elsewhere_report(FILE *out, struct run_journal *run, struct plan *plan, char **folders)
{
	struct survey survey = {run, plan, folders, .found = {.count = 0}};
	struct manifest *found = &survey.found;
	size_t items = 0;

	journal_each_path(&run->journal, run->mark, consider, &survey);
	if (!journal_is_complete_since(&run->journal, run->mark)) {
		fputs("null\n", out);
		manifest_free(found);
		return;
	}
	if (found->count > 0)
		qsort(found->entries, found->count, sizeof(*found->entries), compare_entries);
	fputs("{\"paths\":[", out);
	for (size_t first = 0, end; first < found->count; first = end) {
		char *folder = xasprintf("%.*s", (int)found->entries[first].size, found->entries[first].path);

		for (end = first + 1; end < found->count && path_within(found->entries[end].path, folder) &&
		                      found->entries[end].size == found->entries[first].size;)
			end++;
		if (++items <= ITEMS_SHOWN) {
			fputs(items > 1 ? ",{\"path\":" : "{\"path\":", out);
			report_string(out, end - first > 1 ? folder : found->entries[first].path);
			fprintf(out, ",\"changes\":%zu}", end - first);
		}
		free(folder);
	}
	fprintf(out, "],\"count\":%zu}\n", items);
	manifest_free(found);
}
