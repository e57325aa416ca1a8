#include "config/settings.h"

#include "config/parse.h"

#include <string.h>

static void merge(struct node *base, const struct node *layer, bool lists_add)
{
	for (size_t i = 0; i < layer->count; i++) {
		struct node *value = layer->items[i], *old = node_child(base, value->name);

		if (old && value->type == NODE_MAP) {
			merge(old, value, lists_add);
		} else if (old && lists_add && value->field->additive) {
			for (size_t item = 0; item < value->count; item++)
				node_append(old, NULL, value->items[item]);
			list_fold(old, false);
		} else if (old) {
			*old = *value;
		} else {
			node_append(base, value->name, value);
		}
	}
}

static struct node *member_or_default(const struct node *record, const struct field *field)
{
	struct node *member = node_child(record, field->name);

	if (member && (member->type != NODE_TEXT || member->text))
		return member;
	fault_place = record->place;
	if (field->required)
		fault("'%s' is missing", field->name);
	if (field->optional)
		return NULL;
	if (!field->same_as)
		return layer_default(field);
	member = node_text(field->read(field, node_child(record, field->same_as)->text));
	member->field = field;
	return member;
}

/* Fill in what is left unset, and put each record's keys in the schema's order. */
static void complete(struct node *node)
{
	if (node->field->shape == SHAPE_RECORD) {
		const struct node given = *node;

		node->count = node->capacity = 0;
		for (const struct field *field = node->field->fields; field->name; field++) {
			struct node *member = member_or_default(&given, field);

			if (member)
				node_append(node, field->name, member);
		}
		if (node->field->check)
			node->field->check(node);
	}
	if (node->field->shape == SHAPE_LIST && node->field->most &&
	    (long long)node->count > node->field->most) {
		fault_place = (struct place){node->place.file, node->place.line, node->field->name};
		fault("at most %lld items can be in force, counting those of all boxes", node->field->most);
	}
	for (size_t i = 0; i < node->count; i++)
		complete(node->items[i]);
}

static void keep_inherited_keys(struct node *settings, bool for_job)
{
	size_t kept = 0;

	for (size_t i = 0; i < settings->count; i++)
		if (for_job ? settings->items[i]->field->machine : !settings->items[i]->field->own)
			settings->items[kept++] = settings->items[i];
	settings->count = kept;
}

struct node *settings_load(const struct source *global, const struct source *box)
{
	struct node *settings = layer_container(&schema);

	complete(settings);
	/* The global file replaces a default list, which is how a default preset is turned off. */
	if (global)
		merge(settings, layer_read(global), false);
	if (global && global->project) {
		merge(settings, layer_read(global->project), true);
		keep_inherited_keys(settings, global->under_job);
		complete(settings);
	}
	if (box)
		merge(settings, layer_read(box), !(global && global->under_job));
	complete(settings);
	return settings;
}

struct parsing {
	const struct source *source;
	struct node *root;
};

static void parse_whole(void *argument)
{
	struct parsing *parsing = argument;

	parsing->root = parse_yaml(parsing->source->name, parsing->source->text);
}

static struct node *parse_share_line(const struct source *source)
{
	const char *text = source->text;

	for (size_t start = 0; text[start]; start += strspn(text + start, "\r\n")) {
		const char *line = pool_copy(text + start, line_end(text, start) - start);

		if (strncmp(line, "share:", strlen("share:")) == 0)
			return parse_yaml(source->name, line);
		start += strlen(line);
	}
	return node_text("");
}

const char *settings_share(const struct source *source, const char *inherited)
{
	struct parsing parsing = {source, NULL};

	if (!attempt(parse_whole, &parsing))
		parsing.root = parse_share_line(source);
	const struct node *share = node_child(parsing.root, "share");

	if (share)
		share = layer_value(schema_at("share", false), share, "share");
	return share ? share->text : inherited;
}
