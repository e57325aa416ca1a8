#include "guard/tree.h"

#include <stdlib.h>
#include <string.h>

#include "common/util.h"
#include "guard/path.h"

/* Once a pass has read this much, further files are judged by ctime alone, and count as changed. */
#define BYTES_OF_ONE_PASS ((size_t)256 * 1024 * 1024)
#define LEAD_LIMIT 2048
#define ROUND_LIMIT (4 * LEAD_HOP_LIMIT)

void states_add(struct states *states, const struct state *state)
{
	if (states->count == states->size) {
		states->size = states->size * 2 + 64;
		states->at = xreallocarray(states->at, states->size, sizeof(*state));
	}
	states->at[states->count++] = *state;
}

static int compare_states(const void *first, const void *second)
{
	return strcmp(((const struct state *)first)->path, ((const struct state *)second)->path);
}

void states_sort(struct states *states)
{
	size_t kept = 1;

	if (states->count == 0)
		return;
	qsort(states->at, states->count, sizeof(*states->at), compare_states);
	for (size_t index = 1; index < states->count; index++)
		if (compare_states(&states->at[kept - 1], &states->at[index]) != 0)
			states->at[kept++] = states->at[index];
	states->count = kept;
}

size_t states_position(const struct states *states, const char *path)
{
	size_t low = 0, high = states->count;

	while (low < high) {
		size_t middle = low + (high - low) / 2;

		if (strcmp(states->at[middle].path, path) < 0)
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

const struct state *states_find(const struct states *states, const char *path)
{
	size_t index = states_position(states, path);

	return index < states->count && strcmp(states->at[index].path, path) == 0 ? &states->at[index] : NULL;
}

void tree_start(struct tree *tree, const struct settings *settings, bool keep_objects)
{
	*tree = (struct tree){.scan.reading = {settings, keep_objects, 0},
	                      .root_count = settings->roots.count};
	tree->roots = xcalloc(tree->root_count, sizeof(struct folder *));
	for (size_t index = 0; index < tree->root_count; index++)
		tree->roots[index] = folder_new(&tree->scan, NULL, settings->roots.at[index]);
}

static void visit_folder(struct folder *folder, folder_visit *visit, void *context)
{
	visit(context, folder);
	for (unsigned index = 0; index < folder->child_count; index++)
		visit_folder(folder->children[index], visit, context);
}

void tree_visit(const struct tree *tree, folder_visit *visit, void *context)
{
	for (size_t index = 0; index < tree->root_count; index++)
		visit_folder(tree->roots[index], visit, context);
}

char *folder_path(const struct folder *folder)
{
	if (!folder->parent)
		return xstrdup(folder->name);
	char *parent = folder_path(folder->parent), *path = xasprintf("%s/%s", parent, folder->name);

	free(parent);
	return path;
}

static void collect_leads(void *context, struct folder *folder)
{
	struct leads *leads = context;

	for (const struct item *item = folder->items; item; item = item->next)
		for (size_t index = 0; index < item->leads.count && leads->count < LEAD_LIMIT; index++)
			leads_add(leads, &item->leads.at[index]);
}

/* Marks the deepest folder that is known on the way to path. */
static void mark_path_stale(const struct tree *tree, const char *path)
{
	for (size_t index = 0; index < tree->root_count; index++) {
		struct folder *folder = tree->roots[index], *child;
		const char *below = path_below(path, folder->name);

		if (!below)
			continue;
		char *names = xstrdup(below + (*below == '/'));

		for (char *rest = names; rest && (child = folder_child(folder, strsep(&rest, "/")));)
			folder = child;
		folder_mark_stale(folder);
		free(names);
	}
}

static bool mark_missing(const struct tree *tree, const struct leads *leads, const struct leads *from)
{
	bool any = false;

	for (size_t index = 0; index < leads->count; index++) {
		if (leads_have(from, &leads->at[index]))
			continue;
		mark_path_stale(tree, leads->at[index].path);
		any = true;
	}
	return any;
}

/* True if the leads changed, so that some folders need another scan. */
static bool update_leads(struct tree *tree)
{
	struct leads leads = {0};

	tree_visit(tree, collect_leads, &leads);
	bool full = leads.count >= LEAD_LIMIT;

	leads_complete(&leads);
	if ((full || leads.count >= LEAD_LIMIT) && !tree->overflow)
		tree->overflow = item_of_unreadable(tree->roots[0]->name, &(struct stat){0});
	bool added = mark_missing(tree, &leads, &tree->scan.leads);
	bool removed = mark_missing(tree, &tree->scan.leads, &leads);

	leads_free(&tree->scan.leads);
	tree->scan.leads = leads;
	return added || removed;
}

void tree_refresh(struct tree *tree)
{
	int rounds = 0;

	if (tree->overflow)
		item_free(tree->overflow);
	tree->overflow = NULL;
	tree->scan.reading.bytes_left = BYTES_OF_ONE_PASS;
	do {
		for (size_t index = 0; index < tree->root_count; index++)
			folder_refresh_root(&tree->scan, tree->roots[index]);
	} while (update_leads(tree) && ++rounds < ROUND_LIMIT);
}

static void collect_states(void *context, struct folder *folder)
{
	for (const struct item *item = folder->items; item; item = item->next)
		states_add(context, &item->state);
}

struct states tree_states(const struct tree *tree)
{
	struct states states = {0};

	tree_visit(tree, collect_states, &states);
	if (tree->overflow)
		states_add(&states, &tree->overflow->state);
	states_sort(&states);
	return states;
}
