/* Finding, setting and removing a dotted key in a file's text, however the file spreads it out. */
#pragma once

#include "config/node.h"
#include "config/source.h"

/* Where a key is written, or how close the file comes to it. */
struct spot {
	struct node *parent, *entry;
	const char *rest; /* the part of the key below the entry, or NULL for the key itself */
};

struct spot keys_find(const struct source *file, const char *key);
void keys_set(struct source *file, const char *key, struct node *value);
/* Returns whether the file had it. */
bool keys_unset(struct source *file, const char *key);
