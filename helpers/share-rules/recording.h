/*
 * What one call of the guest's adds to the journal. Its paths are recorded before the call, so that whoever
 * sees a change also finds its record, and are put back if the call fails.
 */
#pragma once

#include "common/journal.h"
#include "share-rules/export.h"

/* A name in a folder, or with an empty name the open file itself. */
struct target {
	int fd;
	const char *name;
};

struct touch {
	struct target target;
	struct place place;
	struct journal_file before;
	struct journal_record earlier, during; /* the path's record */
	int64_t host;                          /* when another last changed the file that was there */
};

/* A link and a rename have two targets. */
struct recording {
	struct touch touches[2];
	size_t count;
	bool moves;
};

void recording_start(const char *journal_folder);
/* If it returns true, make the call and then call recording_end. Otherwise the call must be refused. */
bool recording_begin(struct recording *recording, const struct target *targets, size_t count, bool moves);
void recording_end(struct recording *recording, bool succeeded);
