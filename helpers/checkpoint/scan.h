/* Listing a share, which a guest wrote and may be writing. */
#pragma once

#include "checkpoint/manifest.h"

struct scan {
	const char *root;
	struct scopes scopes;
	/* The names of folders that can be rebuilt. */
	const char **skip;
	size_t skip_count;
	/* Earlier manifests. What any of them saved is not skipped now, so that they can be compared. */
	struct manifest *likes;
	size_t like_count;
	/* The root is part of a repository that we cannot see, so anything might be tracked. */
	bool in_repository;
};

/* Writes the manifest. */
void scan_share(const struct scan *scan, FILE *out);
