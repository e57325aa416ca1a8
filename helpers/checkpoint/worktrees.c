#include "checkpoint/worktrees.h"

#include "checkpoint/branches.h"
#include "checkpoint/git.h"

#include <stdlib.h>
#include <string.h>

/* A ".git" file, which names the record of a linked worktree or of a submodule. */
struct pointer {
	struct step *folder;
	char *target;
};

struct pointers {
	struct pointer *all;
	size_t count;
};

static struct pointers read_pointers(struct plan *plan)
{
	struct pointers pointers = {0};

	for (size_t i = 1; i < plan->count; i++) {
		struct step *step = &plan->steps[i];
		char *target = strcmp(path_name(step->path), ".git") == 0
		                       ? git_read_line(&plan->from.tree, step->from)
		                       : NULL;

		if (!target)
			continue;
		pointers.all = xreallocarray(pointers.all, pointers.count + 1, sizeof(*pointers.all));
		pointers.all[pointers.count++] = (struct pointer){step->parent, target};
	}
	return pointers;
}

static bool ends_with_path(const char *text, const char *path)
{
	size_t length = strlen(text), ending = strlen(path);

	return length > ending && text[length - ending - 1] == '/' && ends_with(text, path);
}

/* An absolute pointer has the guest's path to the share, so only its end is compared. */
static bool points_to(const struct pointer *pointer, const struct step *record)
{
	const char *rest = after_prefix(pointer->target, "gitdir: ");
	const struct step *base = pointer->folder;

	if (!rest || *rest == '/')
		return rest && ends_with_path(rest, record->path);
	for (; base && after_prefix(rest, "../"); base = base->parent)
		rest += strlen("../");
	return base && path_within(record->path, base->path) &&
	       strcmp(record->path + strlen(base->path) + (*base->path != '\0'), rest) == 0;
}

static struct step *folder_of(const struct pointers *pointers, const struct step *record)
{
	for (size_t i = 0; i < pointers->count; i++)
		if (points_to(&pointers->all[i], record))
			return pointers->all[i].folder;
	return NULL;
}

/* During a rebase, HEAD is detached and another file names the branch. */
static char *read_branch(struct plan *plan, const struct step *record)
{
	static const char *const files[] = {"HEAD", "rebase-merge/head-name", "rebase-apply/head-name"};
	char *branch = NULL;

	for (size_t i = 0; i < COUNT_OF(files) && !branch; i++) {
		const struct step *file = plan_child(plan, record, files[i]);
		char *line = file ? git_read_line(&plan->from.tree, file->from) : NULL;
		const char *name = after_prefix(line, i == 0 ? "ref: refs/heads/" : "refs/heads/");

		branch = name ? xstrdup(name) : NULL;
		free(line);
	}
	return branch;
}

static void add(struct worktrees *trees, struct worktree tree)
{
	trees->all = xreallocarray(trees->all, trees->count + 1, sizeof(*trees->all));
	trees->all[trees->count++] = tree;
}

/* The repository's worktrees, or none at all if it has only the main one. */
static struct worktrees find_worktrees(struct plan *plan, struct step *git_folder,
                                       const struct pointers *pointers)
{
	struct worktrees trees = {0};
	struct step *records = plan_child(plan, git_folder, "worktrees");

	for (struct step *record = records; plan_within(plan, record, records); record++) {
		if (record->parent != records || !entry_is_folder(record->from))
			continue;

		struct step *folder = folder_of(pointers, record);

		if (folder)
			folder->worktree = true;
		add(&trees, (struct worktree){git_folder, record, folder, NULL});
	}
	if (trees.count > 0 && strcmp(path_name(git_folder->path), ".git") == 0)
		add(&trees, (struct worktree){git_folder, git_folder, git_folder->parent, NULL});
	return trees;
}

/* The run's own worktree: the innermost one around the folder where it started, or NULL. */
static const struct worktree *find_own(const struct worktrees *trees, const char *start)
{
	const struct worktree *own = NULL;

	for (size_t i = 0; start && i < trees->count; i++) {
		const struct worktree *tree = &trees->all[i];

		if (tree->folder && path_within(start, tree->folder->path) &&
		    (!own || tree->folder > own->folder))
			own = tree;
	}
	return own;
}

static bool has_edits(const struct plan *plan, const struct step *folder)
{
	for (const struct step *step = folder; plan_within(plan, step, folder); step++)
		if (step->edited)
			return true;
	return false;
}

/* With no other run beside it, a run owns the worktrees it made, or all if it started in none. */
static bool belongs_to_run(const struct plan *plan, const struct worktree *tree, const struct worktree *own)
{
	if (tree == own)
		return true;
	if (plan->choices.overlapped || !tree->folder)
		return false;
	if (tree->record->to)
		return !own;
	return tree->folder->chosen && !has_edits(plan, tree->folder) && !has_edits(plan, tree->record);
}

/* Leaves a step undone, as another worktree's. True if it had a change. The step may be NULL. */
static bool leave(struct step *step)
{
	if (!step || step->change == CHANGE_NONE)
		return false;
	step->kept = KEPT_WORKTREE;
	return true;
}

/*
 * Whether a step is another worktree's own state, which an undo must leave. Deleted files are not, so they
 * come back. Nor are its settings, since a guest can use those to make git run a program.
 */
static bool is_state(const struct worktree *tree, const struct step *step)
{
	const char *rest = step->path + strlen(tree->record->path);

	if (tree->record == tree->git_folder)
		return step->from && (strcmp(rest, "/HEAD") == 0 || strcmp(rest, "/index") == 0 ||
		                      strcmp(rest, "/logs/HEAD") == 0);
	return step->from && strcmp(rest, "/config.worktree") != 0 &&
	       !(step->to && strcmp(rest, "/commondir") == 0);
}

static bool leave_record(struct plan *plan, const struct worktree *tree)
{
	bool changed = false;

	for (struct step *step = tree->record; plan_within(plan, step, tree->record); step++) {
		if (!is_state(tree, step))
			continue;
		step->foreign = true;
		changed |= leave(step);
	}
	return changed;
}

static bool leave_branch(struct plan *plan, const struct worktree *tree, const struct branches *branches)
{
	struct step *ref = plan_find(plan, "%s/refs/heads/%s", tree->git_folder->path, tree->branch);
	struct step *log = plan_find(plan, "%s/logs/refs/heads/%s", tree->git_folder->path, tree->branch);
	bool stays = branches_move(branches, tree->branch) || (ref && ref->kept);

	if (ref)
		ref->foreign = true;
	if (log)
		log->foreign = true;
	if (stays) {
		leave(ref);
		leave(log);
	}
	return stays;
}

/* Whether the user named this path inside another worktree. It is then undone all the same. */
static bool is_named_in(const struct plan *plan, const struct step *step, const struct step *folder)
{
	const struct scopes *only = &plan->choices.only;

	for (size_t i = 0; i < only->count; i++)
		if (path_within(step->path, only->paths[i]) && path_within(only->paths[i], folder->path))
			return true;
	return false;
}

static void leave_files(struct plan *plan, const struct worktree *tree)
{
	const struct step *nested = NULL;

	for (struct step *step = tree->folder; plan_within(plan, step, tree->folder); step++) {
		if (plan_within(plan, step, nested))
			continue;
		if (step == tree->git_folder || (step->worktree && step != tree->folder))
			nested = step;
		else if (!is_named_in(plan, step, tree->folder))
			leave(step);
	}
}

static void protect_repository(struct plan *plan, const struct worktrees *trees, struct worktrees *others)
{
	const struct worktree *own = find_own(trees, plan->choices.start);
	struct branches branches = branches_compare(plan, trees->all[0].git_folder);

	for (size_t i = 0; i < trees->count; i++) {
		struct worktree *tree = &trees->all[i];

		if (belongs_to_run(plan, tree, own))
			continue;
		tree->branch = read_branch(plan, tree->record);

		bool moved = leave_record(plan, tree);

		moved |= tree->branch && leave_branch(plan, tree, &branches);
		/* Its files must match its branch, which stays, and may be another run's work. */
		if (tree->folder && (moved || plan->choices.overlapped))
			leave_files(plan, tree);
		add(others, *tree);
	}
	branches_free(&branches);
}

struct worktrees worktrees_protect(struct plan *plan)
{
	struct worktrees others = {0};
	struct pointers pointers = read_pointers(plan);

	for (size_t i = 0; i < plan->count; i++) {
		if (plan->steps[i].git_folder != &plan->steps[i])
			continue;

		struct worktrees trees = find_worktrees(plan, &plan->steps[i], &pointers);

		if (trees.count > 0)
			protect_repository(plan, &trees, &others);
		free(trees.all);
	}
	for (size_t i = 0; i < pointers.count; i++)
		free(pointers.all[i].target);
	free(pointers.all);
	return others;
}

/* We do not parse git's reftable format, so any change to it counts as moving every branch. */
static bool changes_reftable(struct plan *plan, const struct step *git_folder)
{
	const struct step *list = plan_child(plan, git_folder, "reftable/tables.list");

	return list && list->from && step_acts(list);
}

void worktrees_keep_branches(struct plan *plan, struct worktrees *others)
{
	for (size_t i = 0; i < others->count;) {
		struct step *git_folder = others->all[i].git_folder;
		struct branches branches = branches_compare(plan, git_folder);
		bool moves = changes_reftable(plan, git_folder);

		for (; i < others->count && others->all[i].git_folder == git_folder; i++) {
			moves |= others->all[i].branch && branches_move(&branches, others->all[i].branch);
			free(others->all[i].branch);
		}
		if (moves)
			git_keep_history(plan, git_folder, KEPT_WORKTREE);
		branches_free(&branches);
	}
	free(others->all);
}
