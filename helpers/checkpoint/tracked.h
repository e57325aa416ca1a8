/* Which of a repository's rebuildable folders hold tracked files. git is asked once, when needed. */
#pragma once

#include "checkpoint/scan.h"
#include "checkpoint/tree.h"

/* One that was asked and has not answered stands for a repository that git cannot be asked about. */
struct repository {
	const struct tree *share;
	const char *path;
	bool asked, answered;
	char *tracked; /* paths that each end with NUL */
	size_t tracked_length;
};

/* Neither argument is copied. */
struct repository *repository_new(const struct tree *share, const char *path);
/* Accepts NULL. */
void repository_free(struct repository *repository);
/* path is from the scan's root. True too when git gives no answer, so that doubt saves the folder. */
bool repository_tracks(struct repository *repository, const struct scan *scan, const char *path);
