/*
 * A new worktree or clone repeats files that the user accepted in its source repository, and those need no
 * second review. The guest can fake a worktree or clone, so all that one gains is this: content that was
 * accepted passes at the same place in the new checkout.
 */
#pragma once

#include "guard/tree.h"

#define CLONE_SOURCE_LIMIT 256

struct checkouts {
	const struct states *accepted, *present;
	const struct state *configs[CLONE_SOURCE_LIMIT]; /* the accepted ones that a clone could repeat */
	size_t config_count;
};

void checkouts_start(struct checkouts *checkouts, const struct states *accepted,
                     const struct states *present);
/* Whether a file that was not accepted at its own path is such a repeat. */
bool checkouts_vouch_for(const struct checkouts *checkouts, const struct state *file);
