#include "config/layer.h"

#include "config/grants.h"
#include "config/parse.h"
#include "config/words.h"

#include <stdlib.h>
#include <string.h>

enum { LIST_MAX = 10000, NAMED_MAX = 1000 };

static void point_at(const struct node *written, const char *key)
{
	fault_place = written->place;
	fault_place.key = key;
}

struct node *layer_container(const struct field *field)
{
	struct node *node = node_new(field->shape == SHAPE_LIST ? NODE_LIST : NODE_MAP);

	node->field = field;
	node->place = fault_place;
	return node;
}

static struct node *single_value(const struct field *field, const char *text)
{
	struct node *value = node_text(text);

	value->field = field;
	value->place = fault_place;
	return value;
}

/* In YAML a lone "~" is null, but as a path it means the home folder. */
static bool is_unset(const struct field *field, const struct node *written)
{
	bool is_path = field->read == read_share || field->read == read_host_path;

	return node_is_blank(written) && !(is_path && strcmp(written->text, "~") == 0);
}

static struct node *read_single(const struct field *field, const struct node *written)
{
	if (written->type == NODE_MAP && field->read == read_variable)
		fault("write each variable as NAME=value, in a list");
	if (written->type == NODE_MAP)
		fault("expected a single value, not 'key: value'; remove the space after the colon, or add "
		      "quotes");
	if (written->type == NODE_LIST)
		fault("expected a single value, not a list; put a value that starts with '[' in quotes");
	const char *text = clean_text(written->text);

	return *text ? single_value(field, field->read(field, text)) : NULL;
}

const char *item_identity(const struct field *list, const struct node *item)
{
	if (item->type == NODE_TEXT)
		return list->item->read == read_variable ? pool_copy(item->text, strcspn(item->text, "="))
		                                         : item->text;
	const struct node *member = node_child(item, list->identity);

	return (member ? member : node_child(item, list->item->fields[0].name))->text;
}

void list_check_count(size_t count)
{
	if (count > LIST_MAX)
		fault("a list holds at most 10,000 items");
}

struct ranked {
	const char *identity;
	size_t index;
};

static int compare_ranked(const void *left, const void *right)
{
	const struct ranked *a = left, *b = right;
	int order = strcmp(a->identity, b->identity);

	return order ? order : (a->index > b->index) - (a->index < b->index);
}

void list_fold(struct node *list, bool refuse_conflicts)
{
	struct ranked *ranks = pool_alloc(list->count * sizeof(*ranks));

	for (size_t i = 0; i < list->count; i++)
		ranks[i] = (struct ranked){item_identity(list->field, list->items[i]), i};
	qsort(ranks, list->count, sizeof(*ranks), compare_ranked);
	for (size_t i = 1, first = 0; i < list->count; i++) {
		struct node **kept = &list->items[ranks[first].index], **later = &list->items[ranks[i].index];

		if (strcmp(ranks[first].identity, ranks[i].identity) != 0) {
			first = i;
			continue;
		}
		fault_place = (*later)->place;
		if (refuse_conflicts && !node_equal(*kept, *later))
			fault("%s is listed twice, in different ways; keep one", shown(ranks[i].identity));
		*kept = *later;
		*later = NULL;
	}
	node_remove(list, NULL);
}

/* An item ends at a comma, except one in a pasted URL's path, whose rest must not become a rule. */
static size_t item_length(const char *text)
{
	size_t length = strcspn(text, ",");
	const char *scheme_end = memmem(text, length, "://", 3);
	bool has_path = scheme_end && scheme_end + 3 + strcspn(scheme_end + 3, "/?#,") + 1 < text + length;

	while (has_path && text[length] && text[length + 1] != ' ' &&
	       strncasecmp(text + length, ",http", 5) != 0)
		length += 1 + strcspn(text + length + 1, ",");
	return length;
}

/* "a, b" as a list. A path or a variable's value may hold a comma, so those stay whole. */
static struct node *split_commas(const struct field *item, const struct node *written)
{
	bool whole = !schema_is_single(item) || item->read == read_host_path || item->read == read_word ||
	             (item->read == read_variable && strchr(written->text, '='));
	struct node *list = node_new(NODE_LIST);

	for (const char *next = written->text; *next; next += *next == ',') {
		size_t length = whole ? strlen(next) : item_length(next);

		node_append(list, NULL, node_text(pool_copy(next, length)))->place = written->place;
		next += length;
	}
	return list;
}

static bool means_empty(const struct node *written)
{
	if (written->type == NODE_LIST && written->count == 1)
		written = written->items[0];
	return node_is_blank(written) ||
	       (written->type == NODE_TEXT && strcasecmp(written->text, "none") == 0);
}

static void add_item(struct node *list, const struct node *written, const char *key)
{
	const struct field *field = list->field->item;
	struct node *item = layer_value(field, written, key);

	point_at(written, key);
	if (!item)
		return;
	if (item->type == NODE_MAP && !node_child(item, field->fields[0].name))
		fault("this item needs '%s'", field->fields[0].name);
	list_check_count(list->count + 1);
	node_append(list, NULL, item);
}

static struct node *read_list(const struct field *field, const struct node *written, const char *key)
{
	struct node *list = layer_container(field);

	if (means_empty(written))
		return list;
	if (written->type == NODE_TEXT)
		written = split_commas(field->item, written);
	if (written->type == NODE_MAP)
		add_item(list, written, key);
	for (size_t i = 0; written->type == NODE_LIST && i < written->count; i++)
		add_item(list, written->items[i], key);
	if (!field->repeats)
		list_fold(list, true);
	return list;
}

static void fill_map(struct node *map, const struct node *written, const char *key);

static bool holds_keys(const struct field *field)
{
	return field->shape == SHAPE_RECORD || field->shape == SHAPE_NAMED;
}

/* Put one entry in its place. Its key may be dotted, and so reach into maps that others also fill. */
static void read_entry(struct node *map, const char *dotted, const struct node *written, const char *key)
{
	point_at(written, key);
	const char *name = key_next(&dotted);
	const struct field *field = schema_child(map->field, name);
	struct node *child = node_child(map, name);

	if (!child && map->count == NAMED_MAX)
		fault("there can be at most 1,000 of these");
	fault_place.key = key = key_join(key, name);
	if (dotted && !holds_keys(field))
		schema_child(field, dotted);
	if (!dotted && child && child->declared)
		fault("duplicate key; it is also on line %zu", child->place.line);
	if (!holds_keys(field)) {
		child = layer_value(field, written, key);
		/* A blank entry stays for now, without a field, so that its duplicate is noticed. */
		child = node_append(map, name, child ? child : single_value(NULL, NULL));
		child->place.line = written->place.line;
	} else {
		if (!child)
			child = node_append(map, name, layer_container(field));
		if (dotted)
			read_entry(child, dotted, written, key);
		else
			fill_map(child, written, key);
	}
	child->declared |= !dotted;
}

static void fill_map(struct node *map, const struct node *written, const char *key)
{
	const struct field *first = map->field->fields;

	point_at(written, key);
	if (written->type == NODE_MAP) {
		for (size_t i = 0; i < written->count; i++)
			read_entry(map, written->items[i]->name, written->items[i], key);
	} else if (node_is_blank(written)) {
		return;
	} else if (written->type == NODE_TEXT && first && first->required) {
		read_entry(map, first->name, written, key);
	} else {
		fault("expected keys with values, such as '%s: ...', with a space after the colon",
		      first ? first->name : "name");
	}
}

static void drop_blanks(struct node *map)
{
	for (size_t i = 0; i < map->count; i++) {
		if (map->items[i]->type == NODE_MAP)
			drop_blanks(map->items[i]);
		if (!map->items[i]->field)
			map->items[i] = NULL;
	}
	node_remove(map, NULL);
}

struct node *layer_value(const struct field *field, const struct node *written, const char *key)
{
	point_at(written, key);
	if (field->shape == SHAPE_LIST)
		return read_list(field, written, key);
	if (is_unset(field, written))
		return NULL;
	if (schema_is_single(field))
		return read_single(field, written);
	struct node *map = layer_container(field);

	fill_map(map, written, key);
	drop_blanks(map);
	return map;
}

struct reading {
	const struct source *source;
	struct node *layer;
};

static void read_source(void *argument)
{
	struct reading *reading = argument;
	const struct node *written = parse_yaml(reading->source->name, reading->source->text);
	const struct node *version = node_child(written, "version");

	/* The version is checked first, or a newer aibox's keys would be reported as mistakes. */
	if (version)
		layer_value(schema_at("version", false), version, "version");
	struct node *layer = layer_value(&schema, written, NULL);

	reading->layer = layer ? layer : layer_container(&schema);
}

struct node *layer_try(const struct source *source)
{
	struct reading reading = {source, NULL};

	attempt(read_source, &reading);
	return reading.layer;
}

struct node *layer_read(const struct source *source)
{
	struct node *layer = layer_try(source);

	if (!layer)
		fault_again(source_lookalike(source, fault_place.line));
	return layer;
}

struct node *layer_argument(const struct field *field, const char *text, const char *key)
{
	fault_place = (struct place){.key = key};
	text = clean_text(text);
	bool bracketed = *text && strchr("[{", *text) && strchr("]}", text[strlen(text) - 1]);

	return layer_value(
		field, bracketed && !schema_is_single(field) ? parse_yaml(NULL, text) : node_text(text), key);
}

struct node *layer_default(const struct field *field)
{
	const char *fallback = schema_fallback(field);

	if (!fallback)
		return schema_is_single(field) ? NULL : layer_container(field);
	const struct node *written = parse_yaml(NULL, fallback);

	if (field->shape != SHAPE_LIST)
		return layer_value(field, written, field->name);
	/* Defaults are not validated, so settings still load where the default harness is missing. */
	struct node *list = layer_container(field);

	for (size_t i = 0; i < written->count; i++)
		node_append(list, NULL, single_value(field->item, written->items[i]->text));
	return list;
}
