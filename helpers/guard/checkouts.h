/*
 * A new worktree or clone repeats files that the user has accepted in the repository that it came from.
 * The guest can forge the signs of one, so all that they can earn is the same accepted content, at the same
 * place in another checkout.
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
/* For a present file that differs from what was accepted at its own path. */
bool checkouts_vouch_for(const struct checkouts *checkouts, const struct state *file);
