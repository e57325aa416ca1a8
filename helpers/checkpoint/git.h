/* The files of a git folder depend on each other, so undoing some of them could break the rest. */
#pragma once

#include "checkpoint/plan.h"

/* Sets each step's git_folder. */
void git_find_folders(struct plan *plan);

/* Drops the steps of an undo that would damage what was committed after the run. */
void git_protect_history(struct plan *plan);

/* Whether these are git indexes that stage the same. Every "git status" may rewrite the rest. */
bool git_same_staging(struct tree *a_tree, const struct entry *a, struct tree *b_tree, const struct entry *b);
bool git_same_index(const unsigned char *a, size_t a_length, const unsigned char *b, size_t b_length);
