/*
 * Writing the journal's tables (common/journal.h). They are read through a mapping but written with pwrite,
 * since a write to a mapping would kill the daemon when the disk is full. One thread calls these at a time.
 */
#pragma once

#include "common/journal.h"

/* False if the folder has no journal, and nothing is to be recorded. */
bool tables_start(const char *folder);
int64_t tables_mark(void);

/* A copy of the record, without its key. All zero if there is none. */
struct journal_record tables_get(const void *key, size_t length);
/* Whether the guest has moved a folder above the path since the present mark. */
bool tables_moved_above(const char *path);
/* False if neither the record nor its loss could be written down. */
bool tables_put(const void *key, size_t length, struct journal_record record);
/* Makes the journal say that it lacks something. False if not even that can be done. */
bool tables_note_loss(void);
