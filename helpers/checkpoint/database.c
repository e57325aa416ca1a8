#include "checkpoint/database.h"

#include <stdlib.h>
#include <string.h>

/* What SQLite and DuckDB add to the name of the main file. */
static const char *const SIDE_ENDINGS[] = {"-wal", "-shm", "-journal", ".wal"};

/* The files that mark a folder as PostgreSQL's, MySQL's, MongoDB's, or LevelDB's or RocksDB's. */
static const char *const FOLDER_MARKS[][2] = {
	{"PG_VERSION", "global"},
	{"ibdata1", "mysql"},
	{"WiredTiger", "WiredTiger.wt"},
	{"CURRENT", "LOCK"},
};

/* The length of the path without a side file's ending. */
static int main_length(const char *path)
{
	size_t length = strlen(path);

	for (size_t i = 0; i < COUNT_OF(SIDE_ENDINGS); i++) {
		size_t ending = strlen(SIDE_ENDINGS[i]);

		if (strlen(path_name(path)) > ending && ends_with(path, SIDE_ENDINGS[i]))
			return (int)(length - ending);
	}
	return (int)length;
}

/* An unreadable file counts too, since the rest of its database must not change without it. */
static bool has_file(const struct step *step)
{
	return step && (entry_is(step->from, KIND_FILE) || entry_is(step->to, KIND_FILE) ||
	                entry_is(step->from, KIND_UNSAVED));
}

static void find_main(struct plan *plan, struct step *step)
{
	int length = main_length(step->path);
	struct step *main_file = step->path[length] ? plan_find(plan, "%.*s", length, step->path) : NULL;

	if (has_file(step) && has_file(main_file)) {
		main_file->database = main_file->database ? main_file->database : main_file;
		step->database = main_file->database;
	}
}

static void find_folder(struct plan *plan, struct step *step)
{
	for (size_t i = 0; i < COUNT_OF(FOLDER_MARKS); i++)
		if (strcmp(path_name(step->path), FOLDER_MARKS[i][0]) == 0 && step->parent->inside &&
		    plan_child(plan, step->parent, FOLDER_MARKS[i][1]))
			step->parent->database = step->parent;
}

/* A flag for each step: whether it heads a database with a part that passes the test. From malloc. */
static bool *with_part(const struct plan *plan, bool (*test)(const struct step *))
{
	bool *found = xcalloc(plan->count, sizeof(*found));

	for (size_t i = 0; i < plan->count; i++)
		if (plan->steps[i].database && test(&plan->steps[i]))
			found[plan->steps[i].database - plan->steps] = true;
	return found;
}

static bool is_marked(const struct plan *plan, const bool *marks, const struct step *step)
{
	return step->database && marks[step->database - plan->steps];
}

static bool is_chosen(const struct step *step)
{
	return step->chosen;
}

void databases_find(struct plan *plan)
{
	for (size_t i = 1; i < plan->count; i++)
		find_folder(plan, &plan->steps[i]);
	for (size_t i = 1; i < plan->count; i++) {
		struct step *step = &plan->steps[i];

		if (step->git_folder)
			step->database = NULL;
		else if (step->parent->database)
			step->database = step->parent->database;
		else if (!step->database)
			find_main(plan, step);
	}

	bool *chosen = with_part(plan, is_chosen);

	for (size_t i = 0; i < plan->count; i++)
		plan->steps[i].chosen |= is_marked(plan, chosen, &plan->steps[i]);
	free(chosen);
}

void databases_force(struct plan *plan)
{
	bool *changing = with_part(plan, step_acts);

	for (size_t i = 0; i < plan->count; i++) {
		struct step *step = &plan->steps[i];

		if (is_marked(plan, changing, step) && step->edited && !step->kept)
			step_force(step);
	}
	free(changing);
}

static bool holds_back(const struct step *step)
{
	return step->kept || (step->edited && !step->forced) || (step->blind && has_file(step));
}

bool databases_keep_whole(struct plan *plan)
{
	bool *blocked = with_part(plan, holds_back), kept = false;

	for (size_t i = 0; i < plan->count; i++) {
		struct step *step = &plan->steps[i];

		if (is_marked(plan, blocked, step) && step_acts(step)) {
			step_keep(step, KEPT_DATABASE);
			kept = true;
		}
	}
	free(blocked);
	return kept;
}

static bool is_folder(struct manifest *like, struct tree *share, const char *path)
{
	const struct entry *then = manifest_find(like, path);
	struct entry now;

	return (then && !entry_is_leaf(then)) || (tree_look(share, path, &now) && entry_is_folder(&now));
}

void databases_widen_scopes(struct scopes *scopes, struct manifest *like, const char *root)
{
	static struct tree share;

	share = tree_at(root, true);
	for (size_t i = 0, named = scopes->count; i < named; i++) {
		const char *scope = scopes->paths[i];

		if (is_folder(like, &share, scope))
			continue;
		for (size_t part = 0; part <= COUNT_OF(SIDE_ENDINGS); part++) {
			char *path = xasprintf("%.*s%s", main_length(scope), scope,
			                       part ? SIDE_ENDINGS[part - 1] : "");

			if (strcmp(path, scope) != 0 && path_is_plain(path) &&
			    scopes_reach(&like->scopes, path) == REACH_INSIDE &&
			    !is_folder(like, &share, path))
				scopes_add(scopes, path);
			else
				free(path);
		}
	}
}
