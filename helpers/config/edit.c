#include "config/edit.h"

#include "config/keys.h"
#include "config/settings.h"
#include "config/splice.h"

#include <stdlib.h>
#include <string.h>

static struct node *argument(const struct edit *edit, const struct field *field)
{
	host.folder = edit->folder;
	host.typed = true;
	struct node *value = layer_argument(field, edit->value, edit->key);

	host.folder = NULL;
	host.typed = false;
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

/* The list that a file starts from when it lacks the key. In a new entry of a map, that is empty. */
static struct node *inherited_list(const struct edit *edit, const struct field *field)
{
	struct node *list = edit->global && field->additive
	                            ? NULL
	                            : node_at(settings_load(edit->global, NULL), edit->key);

	return list ? list : layer_container(field);
}

static struct node *current_list(const struct edit *edit, const struct field *field, const struct spot *spot)
{
	return spot->rest ? inherited_list(edit, field) : layer_value(field, spot->entry, edit->key);
}

/* The items that the command line names. */
static struct node *listed_items(const struct edit *edit)
{
	struct node *items = argument(edit, list_field(edit));

	if (items->count == 0)
		fault("there is nothing to %s", edit->action);
	return items;
}

static struct node *add_items(struct edit *edit)
{
	const struct node *items = listed_items(edit);
	struct spot spot = keys_find(&edit->file, edit->key);
	const struct node *old = current_list(edit, items->field, &spot);
	struct node *list = layer_container(items->field);

	for (size_t i = 0; i < old->count + items->count; i++)
		node_append(list, NULL, i < old->count ? old->items[i] : items->items[i - old->count]);
	list_fold(list, false);
	fault_place = (struct place){.key = edit->key};
	list_check_count(list->count);
	if (!spot.rest && node_equal(old, list))
		return list;
	/* Items can be edited in place only if the text has exactly one for each in the list. */
	if (spot.rest || spot.entry->type != NODE_LIST || spot.entry->count != old->count ||
	    old->count == 0) {
		keys_set(&edit->file, edit->key, list);
		return list;
	}
	for (size_t i = list->count; i-- > 0;) {
		if (i >= old->count)
			splice_add_item(&edit->file, spot.entry, list->items[i]);
		else if (!node_equal(old->items[i], list->items[i]))
			splice_replace(&edit->file, spot.entry, spot.entry->items[i], list->items[i]);
	}
	return list;
}

/* The identities of the items to remove, sorted, and which of them have been met. */
struct unwanted {
	const struct field *field;
	const char **names;
	bool *met;
	size_t count;
};

static struct unwanted unwanted_from(const struct node *items)
{
	struct unwanted set = {items->field, pool_alloc(items->count * sizeof(char *)),
	                       pool_alloc(items->count * sizeof(bool)), items->count};

	for (size_t i = 0; i < set.count; i++)
		set.names[i] = item_identity(set.field, items->items[i]);
	qsort(set.names, set.count, sizeof(char *), compare_strings);
	return set;
}

static bool meet_name(const struct unwanted *set, const char *name)
{
	const char **found = bsearch(&name, set->names, set->count, sizeof(char *), compare_strings);

	if (found)
		set->met[found - set->names] = true;
	return found != NULL;
}

/* Whether the item is to be removed. A mount can also be named by its folder on the host. */
static bool meet(const struct unwanted *set, const struct node *item)
{
	bool by_first_key = item->type == NODE_MAP &&
	                    meet_name(set, node_child(item, set->field->item->fields[0].name)->text);

	return meet_name(set, item_identity(set->field, item)) || by_first_key;
}

/* Cut out each written item that is unwanted or, with no set, that is spelled like the value. */
static bool cut_items(struct edit *edit, const struct spot *spot, const struct unwanted *set)
{
	struct node *doomed = node_new(NODE_LIST);

	for (size_t i = spot->entry->count; i-- > 0;) {
		struct node *written = spot->entry->items[i];
		const struct node *item = set ? layer_value(set->field->item, written, edit->key) : NULL;

		if (set ? item && meet(set, item) : written->text && strcmp(written->text, edit->value) == 0)
			node_append(doomed, NULL, written);
	}
	if (doomed->count == spot->entry->count)
		splice_replace(&edit->file, spot->parent, spot->entry, layer_container(list_field(edit)));
	else
		for (size_t i = 0; i < doomed->count; i++)
			splice_remove(&edit->file, spot->entry, doomed->items[i]);
	return doomed->count > 0;
}

/* What the settings of all boxes add to a box's list, whatever the box's file says. */
static const struct node *added_globally(const struct edit *edit, const struct field *field)
{
	const struct node *list = edit->global && field->additive
	                                  ? node_at(settings_load(edit->global, NULL), edit->key)
	                                  : NULL;

	return list ? list : layer_container(field);
}

static void explain_leftovers(struct edit *edit, const struct node *items, const struct unwanted *local)
{
	const struct node *inherited = added_globally(edit, items->field);
	struct unwanted global = unwanted_from(items);
	struct buffer warnings = {0};

	for (size_t i = 0; i < inherited->count; i++)
		meet(&global, inherited->items[i]);
	fault_place = (struct place){.key = edit->key};
	for (size_t i = 0; i < local->count; i++) {
		const char *name = shown(local->names[i]);

		if (!local->met[i] && !global.met[i])
			fault("%s is not in the list", name);
		if (!local->met[i])
			fault("%s comes from the settings of all boxes; remove it there with --global", name);
		if (global.met[i])
			buffer_add(&warnings,
			           pool_format("%s%s still applies, since the settings of all boxes have it "
			                       "too; remove it there with --global",
			                       warnings.length ? "\n" : "", name));
	}
	if (warnings.length)
		edit->warning = buffer_text(&warnings);
}

static struct node *remove_items(struct edit *edit, bool was_valid)
{
	const struct field *field = list_field(edit);
	struct spot spot = keys_find(&edit->file, edit->key);
	bool is_written_out = !spot.rest && spot.entry->type == NODE_LIST && spot.entry->count > 0;

	/* An item that the schema refuses can be named only as it is written. */
	if (!was_valid && is_written_out && cut_items(edit, &spot, NULL))
		return NULL;
	const struct node *items = listed_items(edit);
	struct unwanted set = unwanted_from(items);
	struct node *list = current_list(edit, field, &spot);

	for (size_t i = 0; i < list->count; i++)
		if (meet(&set, list->items[i]))
			list->items[i] = NULL;
	node_remove(list, NULL);
	explain_leftovers(edit, items, &set);
	if (is_written_out)
		cut_items(edit, &spot, &set);
	else
		keys_set(&edit->file, edit->key, list);
	return list;
}

/* Make the change, and return what the file should now say for the key. */
static struct node *change_text(struct edit *edit, bool was_valid)
{
	if (strcmp(edit->action, "add") == 0)
		return add_items(edit);
	if (strcmp(edit->action, "remove") == 0)
		return remove_items(edit, was_valid);
	if (strcmp(edit->action, "unset") == 0) {
		if (!keys_unset(&edit->file, edit->key))
			schema_at(edit->key, false);
		return NULL;
	}
	struct node *value = argument(edit, schema_at(edit->key, false));

	if (added_globally(edit, value->field)->count > 0 && *edit->global->name)
		edit->warning = pool_format("the settings of all boxes add to this list; see them: "
		                            "aibox config get --global %s",
		                            edit->key);
	keys_set(&edit->file, edit->key, value);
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

/* Reads the edited text back. Splicing gets some YAML layouts wrong, and those must not be saved. */
static void check_change(const struct edit *edit, struct node *before, const struct node *expected)
{
	struct node *after = layer_try(&edit->file);

	if (after && node_equal(node_at(after, edit->key), expected) &&
	    node_equal(without_key(before, edit->key), without_key(after, edit->key)))
		return;
	const char *cause = after ? "" : pool_format(" (%s)", fault_message);

	fault_place = (struct place){edit->file.name, 0, edit->key};
	fault("cannot make this change safely%s; make it by hand: aibox config edit", cause);
}

void edit_apply(struct edit *edit)
{
	if (!*edit->file.text)
		edit->file.text = "version: 1\n";
	/* A file with a bad value can still be edited, so that the edit can be the repair. */
	struct node *before = layer_try(&edit->file);
	const struct node *expected = change_text(edit, before != NULL);

	if (before)
		check_change(edit, before, expected);
	if (edit->global)
		settings_load(edit->global, &edit->file);
	else
		settings_load(&edit->file, NULL);
}
