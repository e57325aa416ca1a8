/* A database beside a journal from another moment is corrupt, so its files change together or not at all. */
#pragma once

#include "checkpoint/plan.h"

/* Sets each step's database, and chooses all of one that is chosen in part. */
void databases_find(struct plan *plan);

/* Where a run changed a database, all of it goes back, with the files that have changed only since. */
void databases_force(struct plan *plan);

/* Keeps all of each database that cannot change as a whole. True if that kept a step. */
bool databases_keep_whole(struct plan *plan);

/* Adds the files that go with a scope, where the manifest that the scan is compared with covers them. */
void databases_widen_scopes(struct scopes *scopes, struct manifest *like, const char *root);
