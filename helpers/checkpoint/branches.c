#include "checkpoint/branches.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>

#define PACKED_BYTES_MAX (256 << 20)

struct packed_branch {
	const char *name, *commit;
};

struct packed {
	struct packed_branch *all; /* by name */
	size_t count;
};

char *git_read_line(struct tree *tree, const struct entry *entry)
{
	char *text = tree_read(tree, entry, PATH_MAX);

	if (text)
		text[strcspn(text, "\r\n")] = '\0';
	return text;
}

/* Cuts up the text, which may be NULL. A branch's line is "COMMIT refs/heads/NAME". */
static struct packed parse_packed(char *text)
{
	size_t lines = 1;

	for (const char *next = text; next && *next; next++)
		lines += *next == '\n';

	struct packed packed = {xcalloc(lines, sizeof(*packed.all)), 0};

	for (char *line; (line = strsep(&text, "\n"));) {
		const char *commit = strsep(&line, " "), *name = after_prefix(line, "refs/heads/");

		if (name)
			packed.all[packed.count++] = (struct packed_branch){name, commit};
	}
	qsort(packed.all, packed.count, sizeof(*packed.all), compare_strings);
	return packed;
}

static char *commit_of(const char *name, struct tree *tree, const struct entry *loose,
                       const struct packed *packed)
{
	if (entry_is_leaf(loose))
		return git_read_line(tree, loose);

	const struct packed_branch *found =
		bsearch(&name, packed->all, packed->count, sizeof(*found), compare_strings);

	return found ? xstrdup(found->commit) : NULL;
}

static bool is_touched(const struct step *step)
{
	return step && change_matters(step->change);
}

/* Lists each branch that the plan may affect, once. Only the names are filled in. */
static void collect_names(struct branches *branches, struct plan *plan, struct step *heads,
                          const struct packed *packed, size_t packed_count)
{
	size_t count = 0, room = packed[0].count + packed[1].count;

	for (struct step *step = heads; plan_within(plan, step, heads); step++)
		room++;
	branches->all = xcalloc(room, sizeof(*branches->all));
	for (struct step *step = heads; plan_within(plan, step, heads); step++)
		if (step != heads && is_touched(step) &&
		    (entry_is_leaf(step->from) || entry_is_leaf(step->to)))
			branches->all[count++].name = step->path + strlen(heads->path) + 1;
	for (size_t side = 0; side < packed_count; side++)
		for (size_t i = 0; i < packed[side].count; i++)
			branches->all[count++].name = packed[side].all[i].name;
	qsort(branches->all, count, sizeof(*branches->all), compare_strings);
	for (size_t i = 0; i < count; i++)
		if (i == 0 || compare_strings(&branches->all[i], &branches->all[branches->count - 1]) != 0)
			branches->all[branches->count++] = branches->all[i];
}

static void compare(struct branch *branch, struct plan *plan, const struct step *heads,
                    const struct packed *now, const struct packed *then)
{
	const struct step *loose = heads ? plan_child(plan, heads, branch->name) : NULL;
	const struct entry *present = loose ? loose->from : NULL;

	branch->from = commit_of(branch->name, &plan->from.tree, present, now);
	if (loose && step_acts(loose))
		branch->to = commit_of(branch->name, &plan->to.tree, loose->to, then);
	else
		branch->to = commit_of(branch->name, &plan->from.tree, present, then);
	branch->moves = branch->from && branch->to ? strcmp(branch->from, branch->to) != 0
	                                           : branch->from != branch->to;
	branch->kept = loose ? loose->kept : KEPT_NOT;
}

struct branches branches_compare(struct plan *plan, struct step *git_folder)
{
	struct branches branches = {0};
	struct step *heads = plan_child(plan, git_folder, "refs/heads");
	const struct step *file = plan_child(plan, git_folder, "packed-refs");
	bool repacks = is_touched(file) && step_acts(file);

	if (plan->from.tree.root < 0 || plan->to.tree.root < 0)
		return branches;
	branches.packed_texts[0] = file ? tree_read(&plan->from.tree, file->from, PACKED_BYTES_MAX) : NULL;
	branches.packed_texts[1] = repacks ? tree_read(&plan->to.tree, file->to, PACKED_BYTES_MAX) : NULL;

	struct packed packed[] = {parse_packed(branches.packed_texts[0]),
	                          parse_packed(branches.packed_texts[1])};

	collect_names(&branches, plan, heads, packed, repacks ? COUNT_OF(packed) : 0);
	for (size_t i = 0; i < branches.count; i++)
		compare(&branches.all[i], plan, heads, &packed[0], &packed[repacks]);
	free(packed[0].all);
	free(packed[1].all);
	return branches;
}

bool branches_move(const struct branches *branches, const char *name)
{
	const struct branch *found = branches->count ? bsearch(&name, branches->all, branches->count,
	                                                       sizeof(*found), compare_strings)
	                                             : NULL;

	return found && found->moves && found->from;
}

void branches_free(struct branches *branches)
{
	for (size_t i = 0; i < branches->count; i++) {
		free(branches->all[i].from);
		free(branches->all[i].to);
	}
	free(branches->all);
	free(branches->packed_texts[0]);
	free(branches->packed_texts[1]);
}
