/* A database beside a journal from another moment is corrupt, so its files change together or not at all. */
#pragma once

#include "checkpoint/plan.h"

/* Sets each step's database. If the user chose any file of one, all its files become chosen. */
void databases_find(struct plan *plan);

/* For --force: a database that the run changed goes back whole, even files edited since. */
void databases_force(struct plan *plan);

/* Keeps all of each database that cannot change as a whole. True if that kept a step. */
bool databases_keep_whole(struct plan *plan);

/* Adds a database's side files, such as NAME-wal, to the scopes, if the manifest `like` covers them. */
void databases_widen_scopes(struct scopes *scopes, struct manifest *like, const char *root);
