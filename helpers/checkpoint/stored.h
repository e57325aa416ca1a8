/* Opening a checkpoint that lib/history/checkpoint.sh has stored. A delta opens as if it were whole. */
#pragma once

#include "checkpoint/tree.h"

/* A folder with "manifest" and "tree" in it. For a share as it is now, "tree" is a link to the share. */
struct checkpoint {
	struct manifest manifest;
	struct tree tree;
	struct manifest authors; /* empty unless it ends a run (authors.h) */
};

/* False if a manifest is missing or damaged, which for checkpoint_open is fatal. */
bool checkpoint_try_open(struct checkpoint *checkpoint, const char *folder);
struct checkpoint checkpoint_open(const char *folder);
/* A delta with only what it holds itself. */
bool checkpoint_try_open_own(struct checkpoint *checkpoint, const char *folder);
/* Whether it would open, judging a base by its two ends. */
bool checkpoint_is_sound(const char *folder);
/* A run's two checkpoints, for a report. Of a base that they share, only what leads to a change is read. */
void checkpoint_open_run(struct checkpoint *start, const char *start_folder, struct checkpoint *end,
                         const char *end_folder);
