/*
 * Changing YAML text in place, in the style around it and without losing a comment. The nodes
 * come from parsing the source's text, and are stale after any of these.
 */
#pragma once

#include "config/node.h"
#include "config/source.h"

/* Replace an entry's value. */
void splice_replace(struct source *source, const struct node *parent, const struct node *entry,
                    const struct node *value);
/* Add a dotted key, as nested maps, to a map or to a document that is still blank. */
void splice_add_key(struct source *source, const struct node *map, const char *key, const struct node *value);
void splice_add_item(struct source *source, const struct node *list, const struct node *item);
void splice_remove(struct source *source, const struct node *parent, const struct node *entry);
