#include "config/splice.h"

#include "config/parse.h"
#include "config/render.h"
#include "config/schema.h"

#include <string.h>

enum { INDENT = 2 };

static int column(const struct source *source, size_t offset)
{
	return (int)(offset - line_start(source->text, offset));
}

static bool starts_its_line(const struct source *source, size_t offset)
{
	size_t start = line_start(source->text, offset);

	return start + strspn(source->text + start, " \t") == offset;
}

static size_t skip_spaces(const struct source *source, size_t offset)
{
	return offset + strspn(source->text + offset, " \t");
}

static bool ends_its_line(const struct source *source, size_t offset)
{
	return strchr("#\r\n", source->text[skip_spaces(source, offset)]) != NULL;
}

static const char *new_line(const struct source *source, int indent)
{
	return pool_format("%s%*s", source->line_end, indent, "");
}

struct comment_search {
	const struct source *source;
	size_t next;
	const char *before_each;
	struct buffer found;
};

static void search_up_to(struct comment_search *search, size_t end)
{
	const char *text = search->source->text;

	for (; search->next < end; search->next++) {
		size_t start = search->next;

		if (text[start] != '#')
			continue;
		search->next = line_end(text, start) - 1;
		buffer_add(&search->found, search->before_each);
		buffer_add_bytes(&search->found, text + start, search->next + 1 - start);
	}
}

/* Outside the scalars, every '#' starts a comment. */
static void search_around_scalars(struct comment_search *search, const struct node *node)
{
	if (node->type == NODE_TEXT) {
		search_up_to(search, node->start);
		search->next = node->end > search->next ? node->end : search->next;
	}
	for (size_t i = 0; i < node->count; i++)
		search_around_scalars(search, node->items[i]);
}

/* The comments in a range that holds the node, each on a new line. */
static const char *comments_in(const struct source *source, const struct node *node, size_t start, size_t end,
                               int indent)
{
	struct comment_search search = {source, start, new_line(source, indent), {0}};

	search_around_scalars(&search, node);
	search_up_to(&search, end);
	return buffer_text(&search.found);
}

static const char *block_items(const struct source *source, const struct node *list, int indent)
{
	struct buffer text = {0};

	for (size_t i = 0; i < list->count; i++)
		buffer_add(&text, pool_format("%s- %s", i ? new_line(source, indent) : "",
		                              render_inline(list->items[i])));
	return buffer_text(&text);
}

/* Where the "key:" or "-" of an entry ends. The settings' own keys hold no colon. */
static size_t after_introduction(const struct source *source, const struct node *entry)
{
	size_t offset =
		entry->entry_start + (entry->name ? strcspn(source->text + entry->entry_start, ":") : 0) + 1;

	return offset < entry->start ? offset : entry->start;
}

void splice_replace(struct source *source, const struct node *parent, const struct node *entry,
                    const struct node *value)
{
	bool was_block = entry->type != NODE_TEXT && !entry->flow;
	int indent = column(source, entry->entry_start) + INDENT;
	const char *text = render_inline(value);
	size_t start = entry->start;

	if (was_block && entry->type == NODE_LIST && value->type == NODE_LIST && value->count > 0) {
		indent = column(source, start);
		text = block_items(source, value, indent);
	} else if (was_block) {
		start = after_introduction(source, entry);
		text = pool_format(" %s", text);
	} else if (entry->start == entry->end) {
		text = pool_format("%s %s", entry->name && source->text[start - 1] != ':' ? ":" : "", text);
	}
	size_t end = was_block ? line_end(source->text, entry->end) : entry->end;
	const char *comments = comments_in(source, entry, start, end, indent);
	bool line_goes_on = *comments && (parent->flow || end != line_end(source->text, end));

	source_splice(source, start, end,
	              pool_format("%s%s%s", text, comments, line_goes_on ? new_line(source, indent) : ""));
}

static void add_to_flow(struct source *source, const struct node *parent, const char *text)
{
	if (parent->count == 0) {
		source_splice(source, parent->start + 1, parent->start + 1, text);
		return;
	}
	const struct node *last = parent->items[parent->count - 1];
	size_t after = skip_spaces(source, last->end);
	bool has_comma = source->text[after] == ',';

	if (!starts_its_line(source, last->entry_start) || !ends_its_line(source, after + has_comma) ||
	    (!has_comma && source->text[skip_filler(source->text, after)] == ',')) {
		source_splice(source, last->end, last->end, pool_format(", %s", text));
		return;
	}
	size_t end = line_end(source->text, after);
	const char *line = new_line(source, column(source, last->entry_start));

	source_splice(source, end, end, pool_format("%s%s%s", line, text, has_comma ? "," : ""));
	if (!has_comma)
		source_splice(source, last->end, last->end, ",");
}

static void add_to_block(struct source *source, const struct node *parent, const char *text)
{
	size_t end = line_end(source->text, parent->end);

	source_splice(source, end, end,
	              pool_format("%s%s", new_line(source, column(source, parent->start)), text));
}

static const char *flow_entry(const char *key, const struct node *value)
{
	const char *name = key_next(&key);

	return key ? pool_format("%s: {%s}", name, flow_entry(key, value))
	           : pool_format("%s: %s", name, render_inline(value));
}

static const char *block_entry(const struct source *source, const char *key, const struct node *value,
                               int indent)
{
	const char *name = key_next(&key), *below = new_line(source, indent + INDENT);
	/* Lists that tend to grow, or to have long items, get a line for each. */
	bool is_tall = value->type == NODE_LIST && value->count > 0 &&
	               (value->field->additive || value->field->identity);

	if (key)
		return pool_format("%s:%s%s", name, below, block_entry(source, key, value, indent + INDENT));
	if (is_tall)
		return pool_format("%s:%s%s", name, below, block_items(source, value, indent + INDENT));
	return pool_format("%s: %s", name, render_inline(value));
}

void splice_add_key(struct source *source, const struct node *map, const char *key, const struct node *value)
{
	size_t length = strlen(source->text);

	if (map->type != NODE_MAP)
		source_splice(source, length, length,
		              pool_format("%s%s%s", column(source, length) ? source->line_end : "",
		                          block_entry(source, key, value, 0), source->line_end));
	else if (map->flow)
		add_to_flow(source, map, flow_entry(key, value));
	else
		add_to_block(source, map, block_entry(source, key, value, column(source, map->start)));
}

void splice_add_item(struct source *source, const struct node *list, const struct node *item)
{
	if (list->flow)
		add_to_flow(source, list, render_inline(item));
	else
		add_to_block(source, list, pool_format("- %s", render_inline(item)));
}

static void remove_lines(struct source *source, const struct node *entry)
{
	size_t start = line_start(source->text, entry->entry_start), end = line_end(source->text, entry->end);
	const char *comments = comments_in(source, entry, start, end, column(source, entry->entry_start));

	if (*comments)
		comments += strlen(source->line_end);
	else if (source->text[end])
		end += strncmp(source->text + end, "\r\n", 2) == 0 ? 2 : 1;
	source_splice(source, start, end, comments);
}

void splice_remove(struct source *source, const struct node *parent, const struct node *entry)
{
	size_t start = entry->entry_start, comma = skip_filler(source->text, entry->end);
	bool has_comma = parent->flow && source->text[comma] == ',';
	size_t end = has_comma ? comma + 1 : entry->end;

	if (!parent->flow || (starts_its_line(source, start) && ends_its_line(source, end) &&
	                      end <= line_end(source->text, entry->end))) {
		remove_lines(source, entry);
		return;
	}
	int indent = column(source, start);
	const char *comments = comments_in(source, entry, start, end, indent);
	size_t before = start;

	while (before > 0 && source->text[before - 1] == ' ')
		before--;
	if (has_comma && !ends_its_line(source, end))
		end = skip_spaces(source, end);
	else if (has_comma)
		start = before;
	else if (before > 0 && source->text[before - 1] == ',')
		start = before - 1;
	source_splice(source, start, end,
	              *comments ? pool_format("%s%s", comments, new_line(source, indent)) : "");
}
