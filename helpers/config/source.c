#include "config/source.h"

#include "config/fault.h"

#include <errno.h>
#include <iconv.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <yaml.h>

#define BYTE_ORDER_MARK "\ufeff"

static bool is_line_break(char c)
{
	return c == '\n' || c == '\r';
}

size_t line_start(const char *text, size_t offset)
{
	while (offset > 0 && !is_line_break(text[offset - 1]))
		offset--;
	return offset;
}

size_t line_end(const char *text, size_t offset)
{
	return offset + strcspn(text + offset, "\r\n");
}

size_t line_number(const char *text, size_t offset)
{
	size_t line = 1;

	for (size_t i = 0; i < offset; i++)
		line += text[i] == '\n' || (text[i] == '\r' && text[i + 1] != '\n');
	return line;
}

/* Append the converted bytes, or as many as could be converted. */
static bool convert(struct buffer *result, const char *to, const char *from, const char *bytes, size_t length)
{
	size_t room = 2 * length;
	char *input = pool_copy(bytes, length), *start = pool_alloc(room), *output = start;
	iconv_t converter = iconv_open(to, from);

	if ((intptr_t)converter == -1)
		fault("this host cannot convert %s to %s; save the file as UTF-8", from, to);
	iconv(converter, &input, &length, &output, &room);
	iconv_close(converter);
	buffer_add_bytes(result, start, (size_t)(output - start));
	return length == 0;
}

static void check_size(size_t length)
{
	if (length > SOURCE_MAX_BYTES)
		fault("a config file holds at most 1 MiB");
}

/* The encoding in which libyaml reads these bytes. Edits need the text, which it does not hand out. */
static const char *yaml_encoding(const char *bytes, size_t length)
{
	static const char *const names[] = {"UTF-8", "UTF-8", "UTF-16LE", "UTF-16BE"};
	yaml_parser_t parser;
	yaml_token_t start;

	if (!yaml_parser_initialize(&parser))
		die("out of memory");
	yaml_parser_set_input_string(&parser, (const unsigned char *)bytes, length);
	yaml_parser_scan(&parser, &start);
	const char *name = names[parser.encoding];

	yaml_parser_delete(&parser);
	return name;
}

struct source source_decode(const char *name, const char *bytes, size_t length)
{
	struct source source = {.name = name, .encoding = yaml_encoding(bytes, length), .line_end = "\n"};
	struct buffer text = {0};

	fault_place = (struct place){.file = name};
	check_size(length);
	bool whole = convert(&text, "UTF-8", source.encoding, bytes, length);

	source.mark = after_prefix(buffer_text(&text), BYTE_ORDER_MARK) ? BYTE_ORDER_MARK : "";
	source.text = buffer_text(&text) + strlen(source.mark);
	if (!whole || strlen(buffer_text(&text)) != text.length) {
		fault_place.line = line_number(source.text, strlen(source.text));
		fault("this is not %s text; save the file as UTF-8", source.encoding);
	}
	const char *first_break = source.text + line_end(source.text, 0);
	if (first_break[0] == '\r')
		source.line_end = first_break[1] == '\n' ? "\r\n" : "\r";
	return source;
}

struct source source_read(const char *path)
{
	struct stat status;
	size_t length;

	fault_place = (struct place){.file = path};
	if (lstat(path, &status) != 0 && errno == ENOENT)
		return source_decode(path, "", 0);
	char *bytes = read_file(path, SOURCE_MAX_BYTES, &length);

	/* A dangling link is not an empty file: the defaults may allow more than the lost file did. */
	if (!bytes && errno == ENOENT)
		fault("this link leads to no file; restore the file, or delete the link");
	check_size(length);
	if (!bytes)
		fault("cannot read it: %s", strerror(errno));
	const char *copy = pool_copy(bytes, length);

	free(bytes);
	return source_decode(path, copy, length);
}

struct buffer source_encode(const struct source *source)
{
	const char *text = pool_format("%s%s", source->mark, source->text);
	struct buffer bytes = {0};

	fault_place = (struct place){.file = source->name};
	if (!convert(&bytes, source->encoding, "UTF-8", text, strlen(text)))
		fault("the value cannot be written as %s", source->encoding);
	check_size(bytes.length);
	return bytes;
}

void source_splice(struct source *source, size_t start, size_t end, const char *text)
{
	struct buffer *edited = &source->edited;
	size_t added = strlen(text);

	if (source->text != edited->data) {
		*edited = (struct buffer){0};
		buffer_add(edited, source->text);
	}
	size_t tail = edited->length - end;

	buffer_add(edited, text); /* only to grow the buffer */
	memmove(edited->data + start + added, edited->data + end, tail);
	memmove(edited->data + start, text, added);
	edited->length = start + added + tail;
	edited->data[edited->length] = '\0';
	source->text = edited->data;
}

const char *source_lookalike(const struct source *source, size_t line)
{
	static const struct {
		const char *character, *advice;
	} lookalikes[] = {
		{"\u00a0", "a no-break space: type a plain one"},
		{"\u202f", "a no-break space: type a plain one"},
		{"\u200b", "an invisible character: type the line again"},
		{"\ufeff", "an invisible character: type the line again"},
		{"\u201c", "a curly quote: type a straight one"},
		{"\u2018", "a curly quote: type a straight one"},
		{"\u2013", "a long dash: type '-'"},
		{"\uff1a", "a full-width colon: type ':'"},
	};
	const char *next = source->text, *hint = "";

	for (size_t number = 1; number <= line && *next; number++) {
		for (size_t i = 0; number + 1 >= line && i < COUNT_OF(lookalikes); i++)
			if (strstr(pool_copy(next, strcspn(next, "#\r\n")), lookalikes[i].character))
				hint = pool_format(" (line %zu holds %s)", number, lookalikes[i].advice);
		next += line_end(next, 0);
		next += strncmp(next, "\r\n", 2) == 0 ? 2 : *next != '\0';
	}
	return hint;
}
