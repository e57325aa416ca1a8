/* The files of a git folder depend on each other, so undoing some of them could break the rest. */
#pragma once

#include "checkpoint/plan.h"

/* Sets each step's git_folder. */
void git_find_folders(struct plan *plan);

/*
 * An editor's "git status" rewrites the index all the time. So an index that both sides wrote goes back with
 * the guest's commits, unless the host has moved a branch too.
 */
void git_claim_indexes(struct plan *plan);

/* Drops the steps of an undo that would damage what was committed after the run. */
void git_protect_history(struct plan *plan);

/* Leaves the refs, their logs and the index of one git folder as they are. */
void git_keep_history(struct plan *plan, struct step *git_folder, enum kept reason);

/* Whether the step may replace a later change. It never may if that would drop a later commit. */
bool git_may_force(const struct step *step);

/* A ref or an index that goes back needs its objects, so those are chosen with it. */
void git_choose_objects(struct plan *plan);

/* Whether git writes this path by itself, so that it has no place in a diff. */
bool git_is_bookkeeping(const struct step *step);

/* Whether two git indexes stage the same content. Their bytes change at any "git status". */
bool git_same_staging(struct tree *a_tree, const struct entry *a, struct tree *b_tree, const struct entry *b);
bool git_same_index(const unsigned char *a, size_t a_length, const unsigned char *b, size_t b_length);
