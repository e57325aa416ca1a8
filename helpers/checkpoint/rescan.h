/* The scan for a delta (delta.h). Where the journal allows, it looks only at what the guest has changed. */
#pragma once

#include "checkpoint/scan.h"

#include <stdint.h>

/* The base is damaged, or too much differs from it. A whole checkpoint has to be made instead. */
#define EXIT_NEEDS_WHOLE 5

struct rescan {
	const char *base;
	/* The checkpoints to take as scan->likes: the base, or deltas on it. */
	char **likes;
	size_t like_count;
	/* With a mark, the last of those is as the guest had left the folder then. */
	const char *journal;
	int64_t mark;
};

/* Writes the delta's manifest, and returns the exit status. */
int rescan_share(const struct rescan *rescan, struct scan *scan, FILE *out);
