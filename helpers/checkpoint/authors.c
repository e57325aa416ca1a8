#include "checkpoint/authors.h"

#include <stdlib.h>

/* What the journal has on one changed path, from the run's start on. */
struct evidence {
	int64_t mark;
	const struct journal_record *of_path, *of_file;
	bool moved; /* the guest has moved a folder above it */
	bool was_moved_by_host;
	struct journal_file now;
};

static bool is_saved(const struct entry *entry)
{
	return entry_is_folder(entry) || entry_is_leaf(entry);
}

static bool has_changed(const struct step *step)
{
	if (!is_saved(step->from) || !is_saved(step->to))
		return is_saved(step->from) || is_saved(step->to);
	if (entry_is_folder(step->from) && entry_is_folder(step->to))
		return step->from->mode != step->to->mode;
	return !entry_same_identity(step->from, step->to);
}

static const struct journal_record *since(const struct journal_record *record, int64_t mark)
{
	return record && record->guest >= mark ? record : NULL;
}

static struct evidence gather(struct run_journal *run, struct tree *share, const struct step *step)
{
	char *path = xasprintf("%s%s%s", run->root, *step->path ? "/" : "", step->path);
	struct evidence evidence = {
		.mark = run->mark,
		.of_path = since(journal_of_path(&run->journal, path), run->mark),
		.moved = journal_moved_above(&run->journal, path, run->mark),
	};

	if (entry_is_leaf(step->to)) {
		evidence.now = journal_look(tree_parent(share, step->path), path_name(step->path));
		evidence.of_file = since(journal_of_file(&run->journal, &evidence.now), run->mark);
		evidence.was_moved_by_host =
			evidence.of_file && journal_was_moved(evidence.of_file, &evidence.now, path);
	}
	free(path);
	return evidence;
}

static int compare_inodes(const void *a, const void *b)
{
	unsigned long long first = *(const unsigned long long *)a, second = *(const unsigned long long *)b;

	return (first > second) - (first < second);
}

/* Those of the files that a run began with and that it changed, sorted. From malloc. */
static unsigned long long *changed_inodes(const struct plan *plan, size_t *count)
{
	unsigned long long *inodes = xcalloc(plan->count, sizeof(*inodes));

	*count = 0;
	for (size_t i = 0; i < plan->count; i++)
		if (entry_is_leaf(plan->steps[i].from) && has_changed(&plan->steps[i]))
			inodes[(*count)++] = plan->steps[i].from->inode;
	qsort(inodes, *count, sizeof(*inodes), compare_inodes);
	return inodes;
}

/* An old file that was moved in from outside the checkpoints has no other copy, whoever moved it last. */
static bool came_from_outside(const struct evidence *evidence, const struct step *step,
                              const unsigned long long *inodes, size_t count)
{
	const struct journal_file *file = &evidence->now;

	return file->inode.born && file->inode.born < evidence->mark && file->links == 1 && !step->from &&
	       !bsearch(&step->to->inode, inodes, count, sizeof(*inodes), compare_inodes);
}

static bool host_came_first(const struct evidence *evidence, const struct step *step)
{
	const struct journal_record *record = evidence->of_path;

	if (!record || (!entry_is_leaf(step->from) && !entry_is_leaf(step->to)))
		return false;
	if (record->host >= evidence->mark)
		return true;
	/* The guest never found the file that the run began with, or found one where there had been none. */
	return !evidence->moved &&
	       (step->from ? record->existed < evidence->mark : record->arrived >= evidence->mark);
}

static bool host_came_last(const struct evidence *evidence, const struct step *step)
{
	const struct journal_record *file = evidence->of_file;

	if (!step->to)
		return evidence->of_path && evidence->of_path->exists && !evidence->moved;
	if (!entry_is_leaf(step->to))
		return false;
	/* The move of a folder leaves the ctime of the files in it as it was. */
	if (!file)
		return !evidence->moved || evidence->now.changed >= evidence->mark;
	if (file->host >= evidence->mark || file->stamp != evidence->now.stamp || evidence->was_moved_by_host)
		return true;
	/* The guest's file is at a path that it never named: by a hard link, or moved by the host. */
	return !evidence->of_path && !evidence->moved &&
	       !(step->from && step->from->inode == step->to->inode);
}

struct manifest authors_find(struct run_journal *run, struct plan *plan, const char *share_path)
{
	static struct tree share;
	struct manifest authors = {0};
	size_t count;
	unsigned long long *inodes = changed_inodes(plan, &count);

	share = tree_at(share_path, true);
	for (size_t i = 0; i < plan->count; i++) {
		const struct step *step = &plan->steps[i];
		unsigned flags = 0;

		if (has_changed(step)) {
			struct evidence evidence = gather(run, &share, step);

			if (!evidence.of_path && !evidence.of_file && !evidence.moved)
				flags = ENTRY_BY_HOST;
			else if (host_came_first(&evidence, step) || host_came_last(&evidence, step) ||
			         came_from_outside(&evidence, step, inodes, count))
				flags = ENTRY_BY_BOTH;
		}
		if (flags || i == 0)
			manifest_add(&authors,
			             (struct entry){.path = step->path, .kind = KIND_FOLDER, .flags = flags});
	}
	free(inodes);
	return authors;
}
