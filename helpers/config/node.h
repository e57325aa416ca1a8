/* A tree of values: either YAML as it was written, or settings in their normal form. */
#pragma once

#include "config/fault.h"

enum node_type { NODE_TEXT, NODE_LIST, NODE_MAP };

struct node {
	enum node_type type;
	const char *name; /* its key, inside a map */
	const char *text; /* in settings, NULL takes back an inherited value */
	struct node **items;
	size_t count, capacity;
	struct place place;

	/* As written. Offsets are bytes into the source's text; an entry starts at its key or dash. */
	size_t entry_start, start, end;
	bool flow, plain;

	/* In settings. */
	const struct field *field;
	bool declared; /* named by a whole key, and not only as a part of a dotted one */
};

struct node *node_new(enum node_type type);
struct node *node_text(const char *text);
struct node *node_append(struct node *parent, const char *name, struct node *child);
void node_remove(struct node *parent, const struct node *child);
struct node *node_child(const struct node *map, const char *name);
/* Follow a dotted key, in which a number picks from a list. NULL if nothing is there. */
struct node *node_at(struct node *root, const char *key);
bool node_equal(const struct node *a, const struct node *b);
/* Whether the YAML says nothing here, as after "memory:". */
bool node_is_blank(const struct node *node);

/* Take the first part off a dotted key, which becomes NULL after its last part. */
const char *key_next(const char **key);
const char *key_join(const char *parent, const char *name);
