/*
 * The worktrees of a repository share its branches, and someone else may be working in each. So an undo
 * leaves every worktree but its run's own as it is, with the branch that it has checked out.
 */
#pragma once

#include "checkpoint/plan.h"

struct worktree {
	struct step *git_folder;
	struct step *record; /* the folder with its HEAD and index, which for the main one is git_folder */
	struct step *folder; /* of its files, or NULL if the checkpoint does not cover that */
	char *branch;        /* NULL if it has none checked out */
};

/* The worktrees of one repository are next to each other in the list. */
struct worktrees {
	struct worktree *all;
	size_t count;
};

/* Keeps the steps that belong to other worktrees, and returns those worktrees. */
struct worktrees worktrees_protect(struct plan *plan);

/* Keeps a repository's whole history if the plan still moves one of their branches. Frees the list. */
void worktrees_keep_branches(struct plan *plan, struct worktrees *others);
