/* When the user checks out or merges the guest's commit, the host's git writes what the guest chose. */
#pragma once

#include "common/journal.h"
#include "guard/findings.h"

/* Gives the box each finding of the host's whose content the guest had put in a repository before. */
void blobs_trace(struct journal *journal, struct findings *findings);
