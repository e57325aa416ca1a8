#include "checkpoint/rescan.h"

#include "checkpoint/delta.h"
#include "checkpoint/tree.h"
#include "common/journal.h"
#include "common/util.h"

#include <stdlib.h>
#include <string.h>

/* Each later delta carries the changes along, so past this part of the base a new base is cheaper. */
#define GREATEST_PART 20

struct changes {
	const char *root;
	struct journal journal;
	int64_t mark;
	struct tree share;
	struct focus focus;
	bool by_other_name; /* a file of the guest's may have a path that the journal lacks */
};

static void add_path(void *context, const struct journal_record *record)
{
	struct changes *changes = context;
	const char *path = path_from(changes->root, journal_key(record));
	struct entry unused;

	if (!path || !path_is_plain(path))
		return;
	focus_add(&changes->focus, path, true);
	/* The host has taken it away, perhaps to another path. */
	changes->by_other_name |= record->exists && !tree_look(&changes->share, path, &unused) &&
	                          !journal_moved_above(&changes->journal, journal_key(record), changes->mark);
}

static void check_names(void *context, const struct journal_record *record)
{
	((struct changes *)context)->by_other_name |= record->has_other_name;
}

/* False if the journal cannot tell all that the guest has changed. */
static bool read_changes(struct changes *changes, const struct rescan *rescan, const struct manifest *last)
{
	changes->mark = rescan->mark;
	changes->share = tree_at(changes->root, true);
	journal_open(&changes->journal, rescan->journal);
	journal_each_path(&changes->journal, rescan->mark, add_path, changes);
	journal_each_file(&changes->journal, rescan->mark, check_names, changes);
	/* These were changing, by whoever, while the pass before copied them. */
	for (size_t i = 0; i < last->count; i++)
		if (last->entries[i].flags & ENTRY_WANTED)
			focus_add(&changes->focus, last->entries[i].path, true);
	focus_sort(&changes->focus);
	return !changes->by_other_name && journal_is_complete_since(&changes->journal, rescan->mark);
}

/* On a file system that ignores case, the guest may have spelled a path otherwise than its folder does. */
static bool missed_a_path(struct changes *changes, struct manifest *found)
{
	struct entry unused;

	for (size_t i = 0; i < changes->focus.count; i++) {
		const char *path = changes->focus.all[i].path;
		const struct entry *nearest = manifest_find_nearest(found, path);

		if (entry_is_folder(nearest) && strcmp(nearest->path, path) != 0 &&
		    tree_look(&changes->share, path, &unused))
			return true;
	}
	return false;
}

/* Reads the base, or as much of it as the focus and the deltas need, and makes scan->likes of them. */
static bool load(struct manifest *base, const struct rescan *rescan, const struct manifest *deltas,
                 struct scan *scan)
{
	struct focus needed = {0};

	for (size_t i = 0; scan->focus && i < scan->focus->count; i++)
		focus_add(&needed, scan->focus->all[i].path, true);
	for (size_t i = 0; scan->focus && i < rescan->like_count; i++)
		delta_add_to_focus(&needed, &deltas[i]);
	focus_sort(&needed);

	bool loaded = delta_load_base(base, rescan->base, scan->focus ? &needed : NULL);

	for (scan->like_count = 0; loaded && scan->like_count < rescan->like_count; scan->like_count++)
		scan->likes[scan->like_count] = delta_apply(base, &deltas[scan->like_count]);
	free(needed.all);
	return loaded;
}

/* The base itself counts as a delta with nothing in it. */
static struct manifest *load_deltas(const struct rescan *rescan)
{
	struct manifest *deltas = xcalloc(rescan->like_count + 1, sizeof(*deltas));

	for (size_t i = 0; i < rescan->like_count; i++) {
		char *file = xasprintf("%s/manifest", rescan->likes[i]);

		if (strcmp(rescan->likes[i], rescan->base) != 0 && !manifest_load(&deltas[i], file))
			die("%s is missing", file);
		free(file);
	}
	return deltas;
}

int rescan_share(const struct rescan *rescan, struct scan *scan, FILE *out)
{
	static struct changes changes;
	static struct manifest *deltas, base, now, delta;

	deltas = load_deltas(rescan);
	changes.root = scan->root;
	if (rescan->mark && rescan->like_count > 0 &&
	    read_changes(&changes, rescan, &deltas[rescan->like_count - 1])) {
		scan->focus = &changes.focus;
		if (!load(&base, rescan, deltas, scan))
			return EXIT_NEEDS_WHOLE;
		now = scan_share(scan);
		if (missed_a_path(&changes, &now))
			scan->focus = NULL;
		else
			now = delta_splice(&scan->likes[scan->like_count - 1], &now, scan->focus);
	}
	if (!scan->focus) {
		if (!load(&base, rescan, deltas, scan))
			return EXIT_NEEDS_WHOLE;
		now = scan_share(scan);
	}
	delta = delta_between(&base, &now);
	if (!scan->focus && delta.count > base.count / GREATEST_PART)
		return EXIT_NEEDS_WHOLE;
	manifest_write(out, &delta);
	return 0;
}
