/* The present state of every writable mount. */
#pragma once

#include "guard/folder.h"

struct tree {
	struct scan scan;
	struct folder **roots;
	size_t root_count;
	struct item *overflow; /* set while there are more leads than can be followed */
};

/* Sorted by path, with no path twice. The strings are borrowed. */
struct states {
	struct state *at;
	size_t count, size;
};

void states_add(struct states *states, const struct state *state);
void states_sort(struct states *states);
const struct state *states_find(const struct states *states, const char *path);
/* The index of the first state that does not sort before path. */
size_t states_position(const struct states *states, const char *path);

void tree_start(struct tree *tree, const struct settings *settings, bool keep_objects);
/* Scan whatever is stale, which at first is everything. */
void tree_refresh(struct tree *tree);
/* Valid until the next refresh. */
struct states tree_states(const struct tree *tree);

typedef void folder_visit(void *context, struct folder *folder);
void tree_visit(const struct tree *tree, folder_visit *visit, void *context);
char *folder_path(const struct folder *folder);
