#include "config/parse.h"

#include "config/source.h"

#include <string.h>
#include <yaml.h>

enum { DEPTH_MAX = 16 };

static const char quote_the_star[] =
	"aliases (*) are not supported; put a wildcard in quotes: \"*.example.org\"";

struct reader {
	const char *file, *text;
	/* libyaml counts characters, and edits need bytes. */
	size_t *offsets, characters;
	yaml_parser_t parser;
	yaml_event_t event;
	struct node *root;
};

size_t skip_filler(const char *text, size_t offset)
{
	for (;;) {
		offset += strspn(text + offset, " \t\r\n");
		if (text[offset] != '#')
			return offset;
		offset = line_end(text, offset);
	}
}

static void index_characters(struct reader *reader)
{
	size_t length = strlen(reader->text);

	reader->offsets = pool_alloc((length + 1) * sizeof(size_t));
	for (size_t i = 0; i < length; i++)
		if ((reader->text[i] & 0xc0) != 0x80)
			reader->offsets[reader->characters++] = i;
	reader->offsets[reader->characters] = length;
}

static size_t offset_of(const struct reader *reader, yaml_mark_t mark)
{
	return reader->offsets[mark.index < reader->characters ? mark.index : reader->characters];
}

static _Noreturn void explain_syntax(const struct reader *reader)
{
	const yaml_parser_t *parser = &reader->parser;
	const char *text = reader->text;

	if (parser->error == YAML_MEMORY_ERROR)
		die("out of memory");
	if (parser->error == YAML_READER_ERROR) {
		fault_place.line = line_number(text, parser->problem_offset);
		fault("%s; save the file as plain UTF-8 text", parser->problem);
	}
	size_t offset = offset_of(reader, parser->problem_mark);
	const char *line = text + line_start(text, offset);

	fault_place.line = line_number(text, offset);
	if (line[strspn(line, " ")] == '\t' || text[offset] == '\t')
		fault("YAML does not allow a tab here; use spaces");
	if (strncmp(line, "```", 3) == 0)
		fault("``` is Markdown, not YAML; remove this line");
	if (!parser->context)
		fault("not valid YAML: %s; check the indentation, and that a space follows each key's colon",
		      parser->problem);
	if (strstr(parser->context, "an alias"))
		fault("%s", quote_the_star);
	if (strstr(parser->context, "a simple key")) {
		fault_place.line = parser->context_mark.line + 1;
		fault("expected 'key: value', with a space after the colon");
	}
	if (strstr(parser->problem, "cannot start any token"))
		fault("put a value that starts with '%c' in quotes", text[offset]);
	fault("not valid YAML: %s %s from line %zu", parser->problem, parser->context,
	      parser->context_mark.line + 1);
}

static yaml_event_type_t next_event(struct reader *reader)
{
	fault_place = (struct place){.file = reader->file};
	yaml_event_delete(&reader->event);
	if (!yaml_parser_parse(&reader->parser, &reader->event))
		explain_syntax(reader);
	fault_place.line = reader->event.start_mark.line + 1;
	return reader->event.type;
}

static void refuse_properties(const yaml_char_t *anchor, const yaml_char_t *tag)
{
	if (anchor)
		fault("anchors (&) are not supported; write the value out, in quotes if it starts with '&'");
	if (tag)
		fault("tags (!) are not supported; put a value that starts with '!' in quotes");
}

static struct node *read_node(struct reader *reader, int depth);

static void read_scalar(struct reader *reader, struct node *node)
{
	const yaml_event_t *event = &reader->event;

	refuse_properties(event->data.scalar.anchor, event->data.scalar.tag);
	node->text = pool_copy((const char *)event->data.scalar.value, event->data.scalar.length);
	if (strlen(node->text) != event->data.scalar.length)
		fault("a value cannot hold a NUL character");
	node->plain = event->data.scalar.style == YAML_PLAIN_SCALAR_STYLE;
	/* The span of a "|" or ">" scalar takes in the line breaks after it. */
	while (node->end > node->start && strchr(" \t\r\n", reader->text[node->end - 1]))
		node->end--;
}

static void read_list(struct reader *reader, struct node *list, int depth)
{
	refuse_properties(reader->event.data.sequence_start.anchor, reader->event.data.sequence_start.tag);
	list->type = NODE_LIST;
	list->flow = reader->event.data.sequence_start.style == YAML_FLOW_SEQUENCE_STYLE;
	list->end = list->start;
	while (next_event(reader) != YAML_SEQUENCE_END_EVENT) {
		struct node *item = node_append(list, NULL, read_node(reader, depth));

		item->entry_start = list->flow ? item->start : skip_filler(reader->text, list->end);
		list->end = item->end;
	}
}

static void read_map(struct reader *reader, struct node *map, int depth)
{
	refuse_properties(reader->event.data.mapping_start.anchor, reader->event.data.mapping_start.tag);
	map->type = NODE_MAP;
	map->flow = reader->event.data.mapping_start.style == YAML_FLOW_MAPPING_STYLE;
	while (next_event(reader) != YAML_MAPPING_END_EVENT) {
		struct node *key = read_node(reader, depth);

		if (key->type != NODE_TEXT)
			fault("a key must be a word; put a value that starts with '[' or '{' in quotes");
		next_event(reader);
		struct node *value = node_append(map, key->text, read_node(reader, depth));

		value->entry_start = key->start;
		if (value->start == value->end) {
			size_t colon = skip_filler(reader->text, key->end);

			value->start = value->end = reader->text[colon] == ':' ? colon + 1 : key->end;
		}
		value->place = key->place;
		map->end = value->end;
	}
}

static struct node *read_node(struct reader *reader, int depth)
{
	yaml_event_type_t type = reader->event.type;
	struct node *node = node_new(NODE_TEXT);

	node->place = fault_place;
	node->start = offset_of(reader, reader->event.start_mark);
	node->end = offset_of(reader, reader->event.end_mark);
	if (type == YAML_SCALAR_EVENT)
		read_scalar(reader, node);
	else if (type == YAML_ALIAS_EVENT)
		fault("%s", quote_the_star);
	else if (depth == DEPTH_MAX)
		fault("a config file has at most %d levels", DEPTH_MAX);
	else if (type == YAML_SEQUENCE_START_EVENT)
		read_list(reader, node, depth + 1);
	else
		read_map(reader, node, depth + 1);
	/* A pair in a flow list, as in [host: /a], is a map without braces. */
	if (node->flow && strchr("[{", reader->text[node->start]))
		node->end = offset_of(reader, reader->event.end_mark);
	return node;
}

static void read_stream(void *argument)
{
	struct reader *reader = argument;

	next_event(reader);
	while (next_event(reader) == YAML_DOCUMENT_START_EVENT) {
		next_event(reader);
		struct node *document = read_node(reader, 0);

		fault_place = document->place;
		if (node_is_blank(reader->root))
			reader->root = document;
		else if (!node_is_blank(document))
			fault("a second YAML document starts here; remove the '---' above it");
		next_event(reader);
	}
}

struct node *parse_yaml(const char *file, const char *text)
{
	struct reader reader = {.file = file, .text = text, .root = node_text("")};
	struct place outer = fault_place;

	index_characters(&reader);
	if (!yaml_parser_initialize(&reader.parser))
		die("out of memory");
	yaml_parser_set_encoding(&reader.parser, YAML_UTF8_ENCODING);
	yaml_parser_set_input_string(&reader.parser, (const unsigned char *)text, strlen(text));
	bool parsed = attempt(read_stream, &reader);

	yaml_event_delete(&reader.event);
	yaml_parser_delete(&reader.parser);
	if (!parsed)
		fault_again("");
	fault_place = outer;
	return reader.root;
}
