/*
 * Who made each change between a run's two checkpoints, by the journal. The answer is kept beside the second
 * as the manifest "authors", which lists only the paths that the host changed. So without that file, every
 * change counts as the guest's.
 */
#pragma once

#include "checkpoint/plan.h"
#include "common/journal.h"

struct run_journal {
	struct journal journal;
	int64_t mark;     /* of the run's start */
	const char *root; /* of the checkpoints, on the host */
};

/* plan_pair is enough. The share must be as plan->to found it, so the guest has to be paused. */
struct manifest authors_find(struct run_journal *run, struct plan *plan, const char *share);
