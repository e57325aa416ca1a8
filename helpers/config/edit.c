#include "config/edit.h"

#include "config/parse.h"
#include "config/settings.h"
#include "config/splice.h"
#include "config/words.h"

#include <string.h>

/* Where a key is written, or how close the file comes to it. */
struct spot {
	struct node *parent, *entry;
	const char *rest; /* the part of the key below the entry, or NULL for the key itself */
};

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

/* An entry that sets something inside the key, or the key itself, with any maps that it alone fills. */
static struct spot find_removable(struct node *map, const char *key, bool itself)
{
	for (size_t i = 0; map->type == NODE_MAP && i < map->count; i++) {
		struct node *entry = map->items[i];

		if (is_below(entry->name, key) || (itself && strcmp(entry->name, key) == 0))
			return (struct spot){map, entry, NULL};
		if (!is_below(key, entry->name))
			continue;
		struct spot inner = find_removable(entry, key + strlen(entry->name) + 1, itself);

		if (inner.entry)
			return inner.parent == entry && entry->count == 1 ? (struct spot){map, entry, NULL}
			                                                  : inner;
	}
	return (struct spot){0};
}

static bool remove_keys(struct source *file, const char *key, bool itself)
{
	for (bool removed = false;; removed = true) {
		struct spot spot = find_removable(parse(file), key, itself);

		if (!spot.entry)
			return removed;
		splice_remove(file, spot.parent, spot.entry);
	}
}

/* Turn a blank or a short form on the way to the key, as in "web: 8080", into a map. */
static void open_up(struct source *file, const char *key)
{
	struct spot spot = find(NULL, parse(file), key);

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

static void set_key(struct source *file, const char *key, struct node *value)
{
	value->name = key;
	remove_keys(file, key, false);
	open_up(file, key);
	struct spot spot = find(NULL, parse(file), key);

	if (spot.rest)
		splice_add_key(file, spot.entry, spot.rest, value);
	else
		splice_replace(file, spot.parent, spot.entry, value);
}

static struct node *argument(const struct edit *edit, const struct field *field)
{
	host.folder = edit->folder;
	struct node *value = layer_argument(field, edit->value, edit->key);

	host.folder = NULL;
	fault_place = (struct place){.key = edit->key};
	if (!value)
		fault("the value is empty; to go back to the default: aibox config unset %s", edit->key);
	return value;
}

static const struct field *list_field(const struct edit *edit)
{
	const struct field *field = schema_at(edit->key, false);

	if (field->shape != SHAPE_LIST)
		fault("this is not a list; use: aibox config %s %s", *edit->action == 'a' ? "set" : "unset",
		      edit->key);
	return field;
}

/* The list that the file starts from when it does not have the key. */
static struct node *inherited_list(const struct edit *edit, const struct field *field)
{
	if (edit->global && field->additive)
		return layer_container(field);
	return node_at(settings_load(edit->global, NULL), edit->key);
}

static struct node *current_list(const struct edit *edit, const struct field *field, const struct spot *spot)
{
	return spot->rest ? inherited_list(edit, field) : layer_value(field, spot->entry, edit->key);
}

static struct node *find_item(const struct node *list, const char *identity)
{
	for (size_t i = 0; i < list->count; i++)
		if (strcmp(item_identity(list->field, list->items[i]), identity) == 0)
			return list->items[i];
	return NULL;
}

static struct node *add_item(struct edit *edit, const struct field *field, struct node *item)
{
	struct spot spot = find(NULL, parse(&edit->file), edit->key);
	struct node *list = current_list(edit, field, &spot),
		    *old = find_item(list, item_identity(field, item));
	/* Then the written items and the list's items pair off, one for one. */
	bool in_place = !spot.rest && spot.entry->type == NODE_LIST && spot.entry->count == list->count;

	if (old && !spot.rest && node_equal(old, item))
		return list;
	if (old)
		*old = *item;
	else
		node_append(list, NULL, item);
	if (!in_place)
		set_key(&edit->file, edit->key, list);
	else if (!old)
		splice_add_item(&edit->file, spot.entry, item);
	for (size_t i = 0; in_place && old && i < list->count; i++)
		if (list->items[i] == old)
			splice_replace(&edit->file, spot.entry, spot.entry->items[i], item);
	return list;
}

static struct node *add_items(struct edit *edit)
{
	const struct field *field = list_field(edit);
	struct node *items = argument(edit, field), *list = NULL;

	if (items->count == 0)
		fault("there is nothing to add");
	for (size_t i = 0; i < items->count; i++)
		list = add_item(edit, field, items->items[i]);
	return list;
}

/* An item is named by its identity, and a mount also by its folder on the host. */
static bool item_matches(const struct field *field, const struct node *item, const struct node *wanted)
{
	const char *identity = item_identity(field, wanted);

	return strcmp(item_identity(field, item), identity) == 0 ||
	       (item->type == NODE_MAP &&
	        strcmp(node_child(item, field->item->fields[0].name)->text, identity) == 0);
}

static bool drop_matches(struct node *list, const struct node *wanted)
{
	size_t count = list->count;

	for (size_t i = 0; i < count; i++)
		if (item_matches(list->field, list->items[i], wanted))
			list->items[i] = NULL;
	node_remove(list, NULL);
	return list->count < count;
}

/* Remove the first written item that matches, or with no wanted item, that is spelled like the value. */
static bool cut_item(struct edit *edit, const struct field *field, const struct node *wanted)
{
	struct spot spot = find(NULL, parse(&edit->file), edit->key);

	for (size_t i = 0; !spot.rest && spot.entry->type == NODE_LIST && i < spot.entry->count; i++) {
		const struct node *written = spot.entry->items[i];
		const struct node *item = wanted ? layer_value(field->item, written, edit->key) : NULL;

		if (wanted ? !item || !item_matches(field, item, wanted)
		           : !written->text || strcmp(written->text, edit->value) != 0)
			continue;
		if (spot.entry->count == 1)
			splice_replace(&edit->file, spot.parent, spot.entry, layer_container(field));
		else
			splice_remove(&edit->file, spot.entry, written);
		return true;
	}
	return false;
}

static _Noreturn void explain_absence(const struct edit *edit, const struct field *field,
                                      const struct node *wanted)
{
	const char *name = shown(item_identity(field, wanted));
	bool inherited = edit->global && field->additive &&
	                 drop_matches(node_at(settings_load(edit->global, NULL), edit->key), wanted);

	fault_place = (struct place){.key = edit->key};
	if (inherited)
		fault("%s comes from the settings of all boxes; remove it there with --global", name);
	fault("%s is not in the list", name);
}

static struct node *remove_item(struct edit *edit, const struct field *field, const struct node *wanted)
{
	struct spot spot = find(NULL, parse(&edit->file), edit->key);
	struct node *list = current_list(edit, field, &spot);

	if (!drop_matches(list, wanted))
		explain_absence(edit, field, wanted);
	if (spot.rest || spot.entry->type != NODE_LIST)
		set_key(&edit->file, edit->key, list);
	else
		while (cut_item(edit, field, wanted))
			continue;
	return list;
}

static struct node *remove_items(struct edit *edit)
{
	const struct field *field = list_field(edit);
	struct node *items = argument(edit, field), *list = NULL;

	if (items->count == 0)
		fault("there is nothing to remove");
	for (size_t i = 0; i < items->count; i++)
		list = remove_item(edit, field, items->items[i]);
	return list;
}

/* Make the change, and return what the file should now say for the key. */
static struct node *change_text(struct edit *edit, bool was_valid)
{
	if (strcmp(edit->action, "add") == 0)
		return add_items(edit);
	/* An item that the schema refuses can be named only as it is written. */
	if (strcmp(edit->action, "remove") == 0)
		return !was_valid && cut_item(edit, list_field(edit), NULL) ? NULL : remove_items(edit);
	if (strcmp(edit->action, "unset") == 0) {
		if (!remove_keys(&edit->file, edit->key, true))
			schema_at(edit->key, false);
		return NULL;
	}
	struct node *value = argument(edit, schema_at(edit->key, false));

	set_key(&edit->file, edit->key, value);
	return value;
}

static void drop_empty_maps(struct node *map)
{
	for (size_t i = 0; i < map->count; i++) {
		if (map->items[i]->type != NODE_MAP)
			continue;
		drop_empty_maps(map->items[i]);
		if (map->items[i]->count == 0)
			map->items[i] = NULL;
	}
	node_remove(map, NULL);
}

static struct node *without_key(struct node *layer, const char *key)
{
	const char *dot = strrchr(key, '.');
	struct node *parent = dot ? node_at(layer, pool_copy(key, (size_t)(dot - key))) : layer;

	if (parent)
		node_remove(parent, node_at(layer, key));
	drop_empty_maps(layer);
	return layer;
}

struct reading {
	const struct source *source;
	struct node *layer;
};

static void read_layer(void *argument)
{
	struct reading *reading = argument;

	reading->layer = layer_read(reading->source);
}

/* YAML has layouts that splicing gets wrong. Those end here, before anything is written. */
static void check_change(const struct edit *edit, struct node *before, const struct node *expected)
{
	struct reading after = {&edit->file, NULL};

	if (attempt(read_layer, &after) && node_equal(node_at(after.layer, edit->key), expected) &&
	    node_equal(without_key(before, edit->key), without_key(after.layer, edit->key)))
		return;
	const char *cause = after.layer ? "" : pool_format(" (%s)", fault_message);

	fault_place = (struct place){edit->file.name, 0, edit->key};
	fault("cannot make this change safely%s; make it by hand: aibox config edit", cause);
}

void edit_apply(struct edit *edit)
{
	struct reading before = {&edit->file, NULL};

	if (!*edit->file.text)
		edit->file.text = "version: 1\n";
	/* A file with a bad value can still be edited, so that the edit can be the repair. */
	bool was_valid = attempt(read_layer, &before);
	const struct node *expected = change_text(edit, was_valid);

	if (was_valid)
		check_change(edit, before.layer, expected);
	if (edit->global)
		settings_load(edit->global, &edit->file);
	else
		settings_load(&edit->file, NULL);
}
