#include "checkpoint/sides.h"

#include "checkpoint/git.h"

#include <string.h>
#include <unistd.h>

static void make_folder(struct tree *side, const struct step *step)
{
	struct entry present;

	if (!step->parent || tree_look(side, step->path, &present))
		return;
	make_folder(side, step->parent);
	if (mkdirat(tree_parent(side, step->path), path_name(step->path), 0700) < 0)
		die_errno("cannot make a folder for '%s'", step->path);
}

static void link_copy(struct tree *side, const struct step *step, struct tree *copies,
                      const struct entry *entry)
{
	const char *name = path_name(step->path);

	if (!entry_is(entry, KIND_FILE) && !entry_is(entry, KIND_LINK))
		return;
	make_folder(side, step->parent);
	if (linkat(tree_parent(tree_holding(copies, entry), step->path), name, tree_parent(side, step->path),
	           name, 0) < 0)
		die_errno("cannot read the copy of '%s'", step->path);
}

static struct tree make_side(const char *name)
{
	if (mkdir(name, 0700) < 0)
		die_errno("cannot make %s", name);
	return tree_at(name, false);
}

void sides_link(struct plan *plan)
{
	static struct tree a, b;

	a = make_side("a");
	b = make_side("b");
	for (size_t i = 1; i < plan->count; i++) {
		const struct step *step = &plan->steps[i];

		if (!step_acts(step) || !change_matters(step->change) || git_is_bookkeeping(step))
			continue;
		link_copy(&a, step, &plan->from.tree, step->from);
		link_copy(&b, step, &plan->to.tree, step->to);
	}
}

void sides_link_git(struct plan *plan)
{
	static struct tree a, b;

	a = make_side("git-a");
	b = make_side("git-b");
	git_find_folders(plan);
	for (size_t i = 1; i < plan->count; i++) {
		const struct step *step = &plan->steps[i];

		if (!step->git_folder && strcmp(path_name(step->path), ".git") != 0)
			continue;
		if (entry_is_folder(step->from))
			make_folder(&a, step);
		if (entry_is_folder(step->to))
			make_folder(&b, step);
		link_copy(&a, step, &plan->from.tree, step->from);
		link_copy(&b, step, &plan->to.tree, step->to);
	}
}
