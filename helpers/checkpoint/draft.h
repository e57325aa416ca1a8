/*
 * A checkpoint in the making. Each pass is a scan, draft_fill, rsync and draft_seal, and between
 * passes every file in the draft's tree is known to equal the entry that the manifest has for it.
 *
 * Besides "manifest" and "tree", the draft's folder holds "scan" (the new manifest), "wanted" (the
 * list for rsync) and "summary" (JSON).
 */
#pragma once

#include <stdbool.h>

enum { EXIT_OVER_LIMIT = 3, EXIT_NO_SPACE = 4 };

/*
 * Makes the tree agree with the scan, as far as links to the sources and clones of the share can.
 * sources ends with NULL, and a negative limit is none. Returns the exit status.
 */
int draft_fill(const char *share, long long limit, char **sources);

/* Checks rsync's copies. The last pass accepts a copy of a file that the host keeps changing. */
void draft_seal(const char *share, bool last);
