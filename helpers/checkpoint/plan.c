#include "checkpoint/plan.h"

#include "checkpoint/database.h"
#include "checkpoint/git.h"
#include "checkpoint/worktrees.h"

#include <limits.h>
#include <stdarg.h>
#include <stdlib.h>
#include <sys/param.h>

bool step_acts(const struct step *step)
{
	return step->change != CHANGE_NONE && step->kept == KEPT_NOT;
}

void step_keep(struct step *step, enum kept reason)
{
	if (step_acts(step))
		step->kept = reason;
}

void step_force(struct step *step)
{
	step->change = step->difference;
	step->kept = KEPT_NOT;
	step->forced = true;
}

static int compare_with_step(const void *path, const void *step)
{
	return path_order(path, ((const struct step *)step)->path);
}

struct step *plan_find(const struct plan *plan, const char *format, ...)
{
	char path[PATH_MAX];
	va_list arguments;

	va_start(arguments, format);

	int length = vsnprintf(path, sizeof(path), format, arguments);

	va_end(arguments);
	if (length < 0 || length >= PATH_MAX)
		return NULL;
	return bsearch(path, plan->steps, plan->count, sizeof(*plan->steps), compare_with_step);
}

struct step *plan_child(const struct plan *plan, const struct step *folder, const char *path)
{
	return plan_find(plan, "%s%s%s", folder->path, *folder->path ? "/" : "", path);
}

bool plan_within(const struct plan *plan, const struct step *step, const struct step *folder)
{
	return folder && step < plan->steps + plan->count && path_within(step->path, folder->path);
}

void plan_pair(struct plan *plan)
{
	const struct manifest *from = &plan->from.manifest, *to = &plan->to.manifest;
	size_t f = 0, t = 0;

	free(plan->steps);
	plan->count = 0;
	plan->steps = xcalloc(from->count + to->count, sizeof(*plan->steps));
	while (f < from->count || t < to->count) {
		struct step *step = &plan->steps[plan->count++];
		int order = f == from->count ? 1 : -1;

		if (f < from->count && t < to->count)
			order = path_order(from->entries[f].path, to->entries[t].path);
		step->path = order <= 0 ? from->entries[f].path : to->entries[t].path;
		step->from = order <= 0 ? &from->entries[f++] : NULL;
		step->to = order >= 0 ? &to->entries[t++] : NULL;
		step->parent = plan->count > 1 ? step - 1 : NULL;
		while (step->parent && !path_within(step->path, step->parent->path))
			step->parent = step->parent->parent;
	}
}

static enum change difference(struct checkpoint *a_side, const struct entry *a, struct checkpoint *b_side,
                              const struct entry *b)
{
	if (!a)
		return b ? CHANGE_ADDED : CHANGE_NONE;
	if (!b)
		return CHANGE_DELETED;
	if (entry_is_folder(a) && entry_is_folder(b))
		return a->mode == b->mode ? CHANGE_NONE : CHANGE_MODIFIED;
	if (same_leaf(&a_side->tree, a, &b_side->tree, b))
		return same_time(a->mtime, b->mtime) ? CHANGE_NONE : CHANGE_TOUCHED;
	return git_same_staging(&a_side->tree, a, &b_side->tree, b) ? CHANGE_TOUCHED : CHANGE_MODIFIED;
}

bool change_matters(enum change change)
{
	return change != CHANGE_NONE && change != CHANGE_TOUCHED;
}

static bool is_unknown(const struct entry *entry)
{
	return entry_is(entry, KIND_SKIPPED) || entry_is(entry, KIND_UNSAVED);
}

static unsigned author_flags(struct checkpoint *run_end, const struct step *step)
{
	const struct entry *entry = manifest_find(&run_end->authors, step->path);

	return entry ? entry->flags : 0;
}

static void limit_to_run(struct plan *plan, struct step *step)
{
	if (!change_matters(step->change)) {
		step->change = CHANGE_NONE;
		return;
	}

	const struct entry *end = manifest_find(&plan->run_end->manifest, step->path);
	unsigned authors = author_flags(plan->run_end, step);

	step->edited = change_matters(difference(plan->run_end, end, &plan->from, step->from));
	if (authors & ENTRY_BY_HOST || !change_matters(difference(&plan->to, step->to, plan->run_end, end)))
		step->change = CHANGE_NONE;
	if (step->edited)
		step_keep(step, KEPT_EDITED);
	if (authors & ENTRY_BY_BOTH)
		step_keep(step, KEPT_BOTH);
	step->edited |= authors != 0;
}

static void decide(struct plan *plan, struct step *step)
{
	enum reach from_reach = scopes_reach(&plan->from.manifest.scopes, step->path);
	enum reach to_reach = scopes_reach(&plan->to.manifest.scopes, step->path);
	enum reach reach = MIN(from_reach, to_reach);

	step->inside = reach == REACH_INSIDE;
	step->chosen = scopes_reach(&plan->choices.only, step->path) == REACH_INSIDE;
	step->blind = reach == REACH_OUTSIDE || (step->parent && step->parent->blind);
	if (step->blind)
		return;
	/* A file with a skipped folder's name is a file like any other. */
	if (entry_is(step->from, KIND_SKIPPED) && entry_is_leaf(step->to))
		step->from = NULL;
	if (entry_is(step->to, KIND_SKIPPED) && entry_is_leaf(step->from))
		step->to = NULL;
	step->blind = is_unknown(step->from) || is_unknown(step->to);
	if (step->blind) {
		if (entry_is(step->from, KIND_UNSAVED) != entry_is(step->to, KIND_UNSAVED))
			step->kept = KEPT_UNSAVED;
		return;
	}
	/* Outside the scopes, the only change is to make the folders that lead to one. */
	if (!step->inside && (!entry_is_folder(step->to) || entry_is_folder(step->from)))
		return;
	step->change = step->difference = difference(&plan->from, step->from, &plan->to, step->to);
	if (plan->run_end)
		limit_to_run(plan, step);
	else if (author_flags(&plan->to, step) & ENTRY_BY_HOST)
		step->change = CHANGE_NONE;
}

static void force_edited(struct plan *plan)
{
	for (size_t i = plan->count; i-- > 0;) {
		struct step *step = &plan->steps[i];

		if ((step->kept == KEPT_EDITED || step->kept == KEPT_BOTH) && git_may_force(step))
			step_force(step);
		/* A file needs its folder, also if it was the host that deleted that. */
		if (step->forced && step->to && step->parent && !step->parent->from && !step->parent->kept &&
		    !step_acts(step->parent))
			step_force(step->parent);
	}
}

/* Drops the steps that the user did not choose, except folders needed to reach a chosen path. */
static void limit_to_chosen(struct plan *plan)
{
	git_choose_objects(plan);
	for (size_t i = plan->count; i-- > 0;) {
		struct step *step = &plan->steps[i];

		if (!step->chosen) {
			step->change = CHANGE_NONE;
			step->kept = KEPT_NOT;
		} else if (step->parent && step->to && step_acts(step) &&
		           !entry_is_folder(step->parent->from)) {
			step->parent->chosen = true;
		}
	}
}

/* A copy that has gone or was cut short must not take the place of a file. */
static void keep_damaged(struct plan *plan)
{
	struct tree *copies = &plan->to.tree;

	if (copies->live || copies->root < 0)
		return;
	for (size_t i = 0; i < plan->count; i++) {
		struct step *step = &plan->steps[i];

		if (step_acts(step) && entry_is_leaf(step->to) && !tree_has_copy(copies, step->to))
			step_keep(step, KEPT_DAMAGED);
	}
}

static void keep_occupied_folders(struct plan *plan)
{
	for (size_t i = plan->count; i-- > 1;) {
		struct step *step = &plan->steps[i];

		if (step->occupied && step_acts(step) && step->change == CHANGE_DELETED)
			step->change = CHANGE_NONE;
		if (step->occupied && !entry_is_folder(step->to))
			step_keep(step, KEPT_BLOCKED);
		if (step->from && !(step_acts(step) && step->change == CHANGE_DELETED))
			step->parent->occupied = true;
	}
}

static void keep_orphans(struct plan *plan)
{
	for (size_t i = 1; i < plan->count; i++) {
		struct step *step = &plan->steps[i];
		const struct step *parent = step->parent;

		if (step->to && !entry_is_folder(step_acts(parent) ? parent->to : parent->from))
			step_keep(step, KEPT_BLOCKED);
	}
}

void plan_make(struct plan *plan)
{
	struct worktrees others = {0};

	plan_pair(plan);
	for (size_t i = 0; i < plan->count; i++)
		decide(plan, &plan->steps[i]);
	git_find_folders(plan);
	databases_find(plan);
	if (plan->run_end) {
		git_claim_indexes(plan);
		others = worktrees_protect(plan);
		git_protect_history(plan);
	}
	if (plan->choices.force) {
		force_edited(plan);
		databases_force(plan);
	}
	limit_to_chosen(plan);
	keep_damaged(plan);
	worktrees_keep_branches(plan, &others);
	/* Repeated, since keeping a database keeps its folder, and keeping a file keeps its database. */
	do {
		keep_occupied_folders(plan);
		keep_orphans(plan);
	} while (databases_keep_whole(plan));
}
