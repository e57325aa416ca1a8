/*
 * Changing YAML text in place, in the style around it and without losing a comment. The nodes
 * come from parsing the source's text. A change leaves only the nodes before it valid, so make
 * several from the last to the first.
 */
#pragma once

#include "config/node.h"
#include "config/source.h"

/* Replace an entry's value. */
void splice_replace(struct source *source, const struct node *parent, const struct node *entry,
                    const struct node *value);
/* Add a dotted key, as nested maps, to a map or to a document that is still blank. */
void splice_add_key(struct source *source, const struct node *map, const char *key, const struct node *value);
/* Add an item right after the last one that the list had when it was parsed. It must have had one. */
void splice_add_item(struct source *source, const struct node *list, const struct node *item);
void splice_remove(struct source *source, const struct node *parent, const struct node *entry);
