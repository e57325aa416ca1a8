/* What the user has accepted. It lies outside every share, and the watcher can only read it. */
#pragma once

#include "guard/findings.h"

struct baseline {
	struct fields file;
	/* The mounts and `watch` entries whose files were taken as found, which happens once for each. */
	struct words roots, watch;
	struct states states;
};

/* Empty if there is none yet. */
void baseline_load(struct baseline *baseline);
void baseline_free(struct baseline *baseline);
bool baseline_covers(const struct baseline *baseline, const struct settings *settings);

/*
 * Take in the findings that are marked accepted, whatever the baseline did not cover, and harmless
 * changes (so that a restore undoes no more than it must). Then save it, if it changed.
 */
void baseline_update(struct baseline *baseline, const struct settings *settings, const struct states *present,
                     const struct findings *findings);
/* Count the folder as known, so that nothing in it is taken as found, and save. */
void baseline_cover(struct baseline *baseline, const struct settings *settings, char *folder);
/* The same, and make what was accepted in one folder all that is accepted in the other. */
void baseline_carry(struct baseline *baseline, const struct settings *settings, const char *from, char *to);
/* Delete the stored contents that neither list names. */
void objects_prune(const struct states *accepted, const struct states *present);
