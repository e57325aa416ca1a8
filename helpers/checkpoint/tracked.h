/* Which of a repository's rebuildable folders hold tracked files. git is asked once, when needed. */
#pragma once

#include "checkpoint/scan.h"

struct repository {
	int folder; /* -1 for one that git cannot be asked about */
	size_t path_length;
	bool asked, answered;
	char *tracked; /* paths that each end with NUL */
	size_t tracked_length;
};

/* path is from the scan's root. True too when git gives no answer, so that doubt saves the folder. */
bool repository_tracks(struct repository *repository, const struct scan *scan, const char *path);
