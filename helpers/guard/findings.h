/* The differences between the present and the baseline that matter. */
#pragma once

#include "guard/tree.h"

enum author { AUTHOR_UNKNOWN, AUTHOR_BOX, AUTHOR_HOST };

struct finding {
	const struct state *before, *after; /* NULL for a file that was added, or removed */
	const char *path;
	enum kind kind;
	char id[33]; /* names this version of this path */
	long long since;
	long long clean; /* the journal's mark when a scan last found the path unchanged */
	enum author author;
	bool urgent, accepted;
};

/* Sorted by path. They point into the two lists that were compared. */
struct findings {
	struct finding *at;
	size_t count;
};

struct findings findings_between(const struct states *accepted, const struct states *present,
                                 const struct words *roots);
const struct finding *findings_find(const struct findings *findings, const char *path);
const char *finding_change(const struct finding *finding);
