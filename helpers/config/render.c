#include "config/render.h"

#include "common/number.h"
#include "config/address.h"
#include "config/quantity.h"
#include "config/words.h"

#include <jansson.h>
#include <stdlib.h>
#include <string.h>

static void add_pair(struct buffer *out, const char *key, const char *value)
{
	buffer_add_bytes(out, key, strlen(key) + 1);
	buffer_add_bytes(out, value, strlen(value) + 1);
}

void render_pairs(struct buffer *out, const struct node *node, const char *key)
{
	if (node->type == NODE_TEXT) {
		add_pair(out, key, node->text);
		return;
	}
	if (key)
		add_pair(out, key_join(key, "#"), pool_format("%zu", node->count));
	for (size_t i = 0; i < node->count; i++) {
		const struct node *child = node->items[i];
		const char *position = pool_format("%zu", i),
			   *name = node->type == NODE_MAP ? child->name : position;

		if (key && (node->type == NODE_MAP || child->type != NODE_TEXT))
			add_pair(out, key_join(key, position), name);
		render_pairs(out, child, key_join(key, name));
	}
}

static json_t *to_json(const struct node *node)
{
	if (node->field->shape == SHAPE_NUMBER)
		return json_integer(number_parse(node->text, LLONG_MAX));
	if (node->field->shape == SHAPE_BOOLEAN)
		return json_boolean(strcmp(node->text, "true") == 0);
	if (node->type == NODE_TEXT)
		return json_string(node->field->secret ? hide_password(node->text) : node->text);
	json_t *container = node->type == NODE_MAP ? json_object() : json_array();

	for (size_t i = 0; i < node->count; i++) {
		json_t *child = to_json(node->items[i]);

		if (node->type == NODE_MAP ? json_object_set_new(container, node->items[i]->name, child)
		                           : json_array_append_new(container, child))
			die("out of memory");
	}
	return container;
}

void render_json(struct buffer *out, const struct node *node)
{
	json_t *json = node ? to_json(node) : json_null();
	char *text = json_dumps(json, JSON_INDENT(2) | JSON_ENCODE_ANY);

	if (!text)
		die("out of memory");
	buffer_add(out, text);
	buffer_add(out, "\n");
	free(text);
	json_decref(json);
}

static const char *spelling(const struct node *node)
{
	if (!node->text)
		return "none";
	if (node->field && (node->field->read == read_size || node->field->read == read_machine_size))
		return size_text(number_parse(node->text, LLONG_MAX));
	return node->text;
}

static const char *public_spelling(const struct node *node)
{
	return node->field->secret ? hide_password(node->text) : spelling(node);
}

static const char *yaml_scalar(const char *text)
{
	struct buffer quoted = {0};

	if (made_of(text, LETTERS DIGITS "/._+=:@-") && !strchr(":@-", *text) &&
	    text[strlen(text) - 1] != ':' && strcasecmp(text, "null") != 0)
		return text;
	buffer_add(&quoted, "\"");
	for (; *text; text++) {
		buffer_add(&quoted, strchr("\"\\", *text) ? "\\" : "");
		buffer_add_bytes(&quoted, text, 1);
	}
	buffer_add(&quoted, "\"");
	return buffer_text(&quoted);
}

const char *render_inline(const struct node *node)
{
	struct buffer out = {0};
	bool is_map = node->type == NODE_MAP;

	if (node->type == NODE_TEXT)
		return yaml_scalar(spelling(node));
	/* A list's record with nothing but its required key, such as a plain mount, is written bare. */
	if (is_map && node->count == 1 && node->items[0]->field->required && !node->name)
		return render_inline(node->items[0]);
	buffer_add(&out, is_map ? "{" : "[");
	for (size_t i = 0; i < node->count; i++) {
		buffer_add(&out, i ? ", " : "");
		buffer_add(&out, is_map ? pool_format("%s: ", node->items[i]->name) : "");
		buffer_add(&out, render_inline(node->items[i]));
	}
	buffer_add(&out, is_map ? "}" : "]");
	return buffer_text(&out);
}

static void render_block(struct buffer *out, const struct node *node, int indent)
{
	for (size_t i = 0; i < node->count; i++) {
		const struct node *child = node->items[i];

		if (node->type == NODE_LIST) {
			buffer_add(out, pool_format("%*s- %s\n", indent, "", render_inline(child)));
		} else if (child->count > 0) {
			buffer_add(out, pool_format("%*s%s:\n", indent, "", child->name));
			render_block(out, child, indent + 2);
		} else {
			const char *value = child->type == NODE_TEXT ? yaml_scalar(public_spelling(child))
			                                             : render_inline(child);

			buffer_add(out, pool_format("%*s%s: %s\n", indent, "", child->name, value));
		}
	}
}

void render_text(struct buffer *out, const struct node *node)
{
	if (node->type == NODE_TEXT)
		buffer_add(out, pool_format("%s\n", public_spelling(node)));
	if (node->type == NODE_MAP)
		render_block(out, node, 0);
	for (size_t i = 0; node->type == NODE_LIST && i < node->count; i++) {
		const struct node *item = node->items[i];

		buffer_add(out,
		           pool_format("%s\n", item->type == NODE_TEXT ? item->text : render_inline(item)));
	}
}
