#include "checkpoint/plan.h"

#include "checkpoint/git.h"
#include "common/util.h"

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

/* One step for each path that either side has, in the manifests' order. */
static void pair_entries(struct plan *plan)
{
	const struct manifest *from = &plan->from.manifest, *to = &plan->to.manifest;
	size_t f = 0, t = 0;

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

static bool matters(enum change change)
{
	return change != CHANGE_NONE && change != CHANGE_TOUCHED;
}

static bool is_kind(const struct entry *entry, enum kind kind)
{
	return entry && entry->kind == kind;
}

static bool is_unknown(const struct entry *entry)
{
	return is_kind(entry, KIND_SKIPPED) || is_kind(entry, KIND_UNSAVED);
}

static void limit_to_run(struct plan *plan, struct step *step)
{
	if (!matters(step->change)) {
		step->change = CHANGE_NONE;
		return;
	}

	const struct entry *end = manifest_find(&plan->run_end->manifest, step->path);

	step->edited = matters(difference(plan->run_end, end, &plan->from, step->from));
	if (!matters(difference(&plan->to, step->to, plan->run_end, end)))
		step->change = CHANGE_NONE;
	if (step->edited)
		step_keep(step, KEPT_EDITED);
}

static void decide(struct plan *plan, struct step *step)
{
	enum reach from_reach = scopes_reach(&plan->from.manifest.scopes, step->path);
	enum reach to_reach = scopes_reach(&plan->to.manifest.scopes, step->path);
	enum reach reach = MIN(from_reach, to_reach);

	step->inside = reach == REACH_INSIDE;
	step->blind = reach == REACH_OUTSIDE || (step->parent && step->parent->blind);
	if (step->blind)
		return;
	/* A file with a skipped folder's name is a file like any other. */
	if (is_kind(step->from, KIND_SKIPPED) && entry_is_leaf(step->to))
		step->from = NULL;
	if (is_kind(step->to, KIND_SKIPPED) && entry_is_leaf(step->from))
		step->to = NULL;
	step->blind = is_unknown(step->from) || is_unknown(step->to);
	if (step->blind) {
		if (is_kind(step->from, KIND_UNSAVED) != is_kind(step->to, KIND_UNSAVED))
			step->kept = KEPT_UNSAVED;
		return;
	}
	/* Above a scope, only the way to it is made. */
	if (!step->inside && (!entry_is_folder(step->to) || entry_is_folder(step->from)))
		return;
	step->change = difference(&plan->from, step->from, &plan->to, step->to);
	if (plan->run_end)
		limit_to_run(plan, step);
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
	pair_entries(plan);
	for (size_t i = 0; i < plan->count; i++)
		decide(plan, &plan->steps[i]);
	git_find_folders(plan);
	if (plan->run_end)
		git_protect_history(plan);
	keep_occupied_folders(plan);
	keep_orphans(plan);
}
