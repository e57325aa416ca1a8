#include "config/node.h"

#include "common/number.h"
#include "config/pool.h"

#include <string.h>

struct node *node_new(enum node_type type)
{
	struct node *node = pool_alloc(sizeof(*node));

	node->type = type;
	return node;
}

struct node *node_text(const char *text)
{
	struct node *node = node_new(NODE_TEXT);

	node->text = text;
	return node;
}

struct node *node_append(struct node *parent, const char *name, struct node *child)
{
	if (parent->count == parent->capacity) {
		parent->capacity = 2 * parent->capacity + 4;
		struct node **items = pool_alloc(parent->capacity * sizeof(struct node *));

		for (size_t i = 0; i < parent->count; i++)
			items[i] = parent->items[i];
		parent->items = items;
	}
	child->name = name;
	parent->items[parent->count++] = child;
	return child;
}

void node_remove(struct node *parent, const struct node *child)
{
	size_t kept = 0;

	for (size_t i = 0; i < parent->count; i++)
		if (parent->items[i] != child)
			parent->items[kept++] = parent->items[i];
	parent->count = kept;
}

struct node *node_child(const struct node *map, const char *name)
{
	for (size_t i = 0; map->type == NODE_MAP && i < map->count; i++)
		if (strcmp(map->items[i]->name, name) == 0)
			return map->items[i];
	return NULL;
}

static struct node *list_item(const struct node *list, const char *number)
{
	long long index = number_parse(number, (long long)list->count - 1);

	return index < 0 ? NULL : list->items[index];
}

struct node *node_at(struct node *root, const char *key)
{
	while (root && key) {
		const char *name = key_next(&key);

		root = root->type == NODE_LIST ? list_item(root, name) : node_child(root, name);
	}
	return root;
}

bool node_equal(const struct node *a, const struct node *b)
{
	if (!a || !b || a->type != b->type || a->count != b->count)
		return a == b;
	if (a->type == NODE_TEXT)
		return a->text && b->text ? strcmp(a->text, b->text) == 0 : a->text == b->text;
	for (size_t i = 0; i < a->count; i++)
		if (!node_equal(a->items[i],
		                a->type == NODE_MAP ? node_child(b, a->items[i]->name) : b->items[i]))
			return false;
	return true;
}

bool node_is_blank(const struct node *node)
{
	if (node->type != NODE_TEXT)
		return false;
	return !*node->text ||
	       (node->plain && (strcasecmp(node->text, "null") == 0 || strcmp(node->text, "~") == 0));
}

const char *key_next(const char **key)
{
	const char *start = *key, *end = strchrnul(start, '.');

	*key = *end ? end + 1 : NULL;
	return pool_copy(start, (size_t)(end - start));
}

const char *key_join(const char *parent, const char *name)
{
	return parent ? pool_format("%s.%s", parent, name) : name;
}
