/* What the guest changed during a run that the run's checkpoints do not cover, so that undo cannot. */
#pragma once

#include "checkpoint/authors.h"

/*
 * Writes JSON: one item for each skipped folder, and for each file or folder beside the run's own. It is null
 * if the journal is incomplete. The box's folders end with NULL. For a run with no checkpoint, so is plan.
 */
void elsewhere_report(FILE *out, struct run_journal *run, struct plan *plan, char **folders);
