/* Where a plan takes a repository's branches, which git keeps in a file each or in packed-refs. */
#pragma once

#include "checkpoint/plan.h"

struct branch {
	const char *name;
	char *from, *to; /* its commit now and after the plan, or NULL where there is no such branch */
	bool moves;
	enum kept kept; /* why its own file stays */
};

struct branches {
	struct branch *all; /* by name */
	size_t count;
	char *packed_texts[2];
};

/* The branches whose files the plan changes or keeps. None if a side has only its manifest. */
struct branches branches_compare(struct plan *plan, struct step *git_folder);
/* Whether a branch that exists now is moved or deleted. */
bool branches_move(const struct branches *branches, const char *name);
void branches_free(struct branches *branches);

/* A small file's first line, from malloc, or NULL. */
char *git_read_line(struct tree *tree, const struct entry *entry);
