/* Listing a share, which a guest wrote and may be writing. */
#pragma once

#include "checkpoint/focus.h"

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
	/* If set, only these paths and the folders above them are listed. */
	const struct focus *focus;
};

/* The paths of its entries are from malloc. */
struct manifest scan_share(const struct scan *scan);
