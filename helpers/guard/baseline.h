/* What the user has accepted. It lies outside every share, and the watcher can only read it. */
#pragma once

#include "guard/findings.h"

struct baseline {
	struct fields file;
	/* The mounts and `watch` entries already seen. Only at first sight are files accepted unasked. */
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
/* Marks the folder as seen, so that nothing in it is accepted unasked, and saves the baseline. */
void baseline_cover(struct baseline *baseline, const struct settings *settings, char *folder);
/* The same for a folder that moved: what was accepted in `from` replaces what was in `to`. */
void baseline_carry(struct baseline *baseline, const struct settings *settings, const char *from, char *to);
/* Delete the stored contents that neither list names. */
void objects_prune(const struct states *accepted, const struct states *present);
