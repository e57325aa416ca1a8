#include "config/keys.h"

#include "config/layer.h"
#include "config/parse.h"
#include "config/splice.h"

#include <string.h>

/* Whether the key lies strictly inside the other. */
static bool is_below(const char *key, const char *outer)
{
	return strncmp(key, outer, strlen(outer)) == 0 && key[strlen(outer)] == '.';
}

static struct spot find(struct node *parent, struct node *map, const char *key)
{
	struct spot best = {parent, map, key};

	for (size_t i = 0; map->type == NODE_MAP && i < map->count; i++) {
		struct node *entry = map->items[i];

		if (strcmp(entry->name, key) == 0)
			return (struct spot){map, entry, NULL};
		if (!is_below(key, entry->name))
			continue;
		struct spot inner = find(map, entry, key + strlen(entry->name) + 1);

		if (!inner.rest)
			return inner;
		if (strlen(inner.rest) < strlen(best.rest))
			best = inner;
	}
	return best;
}

static struct node *parse(const struct source *file)
{
	return parse_yaml(file->name, file->text);
}

struct spot keys_find(const struct source *file, const char *key)
{
	return find(NULL, parse(file), key);
}

/* Whether all that the entry sets lies inside the key, or is the key itself. */
static bool is_covered(const struct node *entry, const char *key, bool itself)
{
	if (is_below(entry->name, key) || (itself && strcmp(entry->name, key) == 0))
		return true;
	bool covered = is_below(key, entry->name) && entry->type == NODE_MAP && entry->count > 0;

	for (size_t i = 0; covered && i < entry->count; i++)
		covered = is_covered(entry->items[i], key + strlen(entry->name) + 1, itself);
	return covered;
}

static bool remove_keys(struct source *file, const struct node *map, const char *key, bool itself)
{
	bool removed = false;

	for (size_t i = map->type == NODE_MAP ? map->count : 0; i-- > 0;) {
		const struct node *entry = map->items[i];

		if (is_covered(entry, key, itself)) {
			splice_remove(file, map, entry);
			removed = true;
		} else if (is_below(key, entry->name)) {
			removed |= remove_keys(file, entry, key + strlen(entry->name) + 1, itself);
		}
	}
	return removed;
}

/* Turn a blank or a short form on the way to the key, as in "web: 8080", into a map. */
static void open_up(struct source *file, const char *key)
{
	struct spot spot = keys_find(file, key);

	if (!spot.rest || !spot.parent || spot.entry->type == NODE_MAP)
		return;
	const char *outer = pool_copy(key, (size_t)(spot.rest - key) - 1);
	const struct field *field = schema_at(outer, false);
	struct node *map = layer_value(field, spot.entry, outer);

	if (!map)
		map = layer_container(field);
	map->name = outer;
	splice_replace(file, spot.parent, spot.entry, map);
}

void keys_set(struct source *file, const char *key, struct node *value)
{
	value->name = key;
	remove_keys(file, parse(file), key, false);
	open_up(file, key);
	struct spot spot = keys_find(file, key);

	if (spot.rest)
		splice_add_key(file, spot.entry, spot.rest, value);
	else
		splice_replace(file, spot.parent, spot.entry, value);
}

bool keys_unset(struct source *file, const char *key)
{
	return remove_keys(file, parse(file), key, true);
}
