/* One file's settings: its YAML, checked against the schema and put in normal form. */
#pragma once

#include "config/node.h"
#include "config/schema.h"
#include "config/source.h"

struct node *layer_read(const struct source *source);
/* The same, but NULL in place of a fault. */
struct node *layer_try(const struct source *source);
/* The same for one value. NULL where the YAML leaves it unset. */
struct node *layer_value(const struct field *field, const struct node *written, const char *key);
/* A value from the command line: plain text, or YAML in brackets for a list or a map. */
struct node *layer_argument(const struct field *field, const char *text, const char *key);
/* What a field holds before any file is read, or NULL. */
struct node *layer_default(const struct field *field);

/* An empty list or map for the field. */
struct node *layer_container(const struct field *field);
/* What tells an item from the others of its list: a rule, a variable's name, a mount's place. */
const char *item_identity(const struct field *list, const struct node *item);
/* Faults on more items than one file may list. */
void list_check_count(size_t count);
/* Merges items that have the same identity: the last one's value takes the first one's place. */
void list_fold(struct node *list, bool refuse_conflicts);
