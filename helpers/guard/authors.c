#include "guard/authors.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "common/journal.h"
#include "common/number.h"
#include "guard/blobs.h"
#include "guard/path.h"

#define CLEAN_FILE "seen/clean"
#define CLEAN_FORMAT "aibox-guard-clean 1"

/* This box's journal lacks what another box writes in the same folder, so no time counts as clean. */
static bool has_other_writer(void)
{
	return access("other-box", F_OK) == 0;
}

/* A record that is lost or cut short gives 0, which is before all that the journal has. */
static void recall_clean_times(struct findings *findings)
{
	struct fields fields;
	long long last_scan = 0;

	for (size_t index = 0; index < findings->count; index++)
		findings->at[index].clean = -1;
	if (!has_other_writer() && fields_open_cache(&fields, CLEAN_FILE, CLEAN_FORMAT)) {
		while (fields_left(&fields)) {
			const char *path = fields_take(&fields);
			long long time =
				fields_left(&fields) ? number_or(fields_take(&fields), LLONG_MAX, 0) : 0;
			const struct finding *finding = findings_find(findings, path);

			if (finding)
				findings->at[finding - findings->at].clean = time;
			if (!*path)
				last_scan = time;
		}
		free(fields.data);
	}
	for (size_t index = 0; index < findings->count; index++)
		if (findings->at[index].clean < 0)
			findings->at[index].clean = last_scan;
}

void authors_remember(const struct findings *findings, long long mark)
{
	struct text text;

	text_start(&text);
	field_put(text.stream, CLEAN_FORMAT);
	for (size_t index = 0; index < findings->count; index++) {
		field_put(text.stream, findings->at[index].path);
		field_put_number(text.stream, findings->at[index].clean);
	}
	field_put(text.stream, "");
	field_put_number(text.stream, has_other_writer() ? 0 : mark);
	text_finish(&text);
	store_write(CLEAN_FILE, text.data, text.length, false);
	free(text.data);
}

/* The guest's file stays the guest's when the user moves it, or touches it. */
static bool is_guests_file(struct journal *journal, const struct finding *finding,
                           const struct journal_file *file, int64_t since)
{
	const struct journal_record *record = journal_of_file(journal, file);

	return record && (!finding->before || record->guest >= since || record->stamp == file->stamp ||
	                  record->place != journal_place(finding->path));
}

static enum author author_of(struct journal *journal, const struct finding *finding)
{
	struct journal_file file = path_look(finding->path);
	/* A version older than the last scan was moved or restored here, so all of its past counts. */
	bool is_old = file.exists && (file.modified < finding->clean || file.modified > file.changed);
	int64_t since = is_old ? 0 : finding->clean;
	const struct journal_record *record = journal_of_path(journal, finding->path);

	if ((record && record->guest >= since) || journal_moved_above(journal, finding->path, since) ||
	    is_guests_file(journal, finding, &file, since))
		return AUTHOR_BOX;
	/* A guest can push any folder past the guard's limits, and so make it unreadable. */
	if (finding->kind == KIND_UNREADABLE || !journal_is_complete_since(journal, finding->clean) ||
	    (is_old && !journal_is_complete_since(journal, file.modified)))
		return AUTHOR_UNKNOWN;
	return AUTHOR_HOST;
}

void authors_find(struct findings *findings)
{
	struct journal journal;

	if (findings->count == 0)
		return;
	recall_clean_times(findings);
	journal_open(&journal, AUTHORS_JOURNAL);
	for (size_t index = 0; index < findings->count; index++)
		findings->at[index].author = author_of(&journal, &findings->at[index]);
	blobs_trace(&journal, findings);
	for (size_t index = 0; index < findings->count; index++)
		findings->at[index].urgent &= findings->at[index].author != AUTHOR_HOST;
	journal_close(&journal);
}
