#include "guard/gitconfig.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "common/util.h"

/* Every key repeats its section, so a long one would multiply the file's size. */
#define SECTION_LIMIT 512

struct parser {
	const char *next, *end;
	bool ended;
	/* Each has room for the whole input. */
	char *key, *value;
	size_t section_length;
};

/* CRLF reads as LF, and so does the end of the input. */
static char take(struct parser *parser)
{
	if (parser->next == parser->end) {
		parser->ended = true;
		return '\n';
	}
	if (*parser->next == '\r' && parser->end - parser->next > 1 && parser->next[1] == '\n')
		parser->next++;
	return *parser->next++;
}

static bool is_blank(char letter)
{
	return letter == ' ' || letter == '\t' || letter == '\r';
}

static bool is_name_letter(char letter)
{
	return isalnum((unsigned char)letter) || letter == '-';
}

static char lower(char letter)
{
	return (char)tolower((unsigned char)letter);
}

static void skip_line(struct parser *parser)
{
	while (take(parser) != '\n')
		continue;
}

/* Returns the new end of the key, or NULL. */
static char *take_subsection(struct parser *parser, char *out)
{
	char letter;

	while (is_blank(letter = take(parser)))
		continue;
	if (letter != '"')
		return NULL;
	*out++ = '.';
	while ((letter = take(parser)) != '"') {
		if (letter == '\\')
			letter = take(parser);
		if (letter == '\n')
			return NULL;
		*out++ = letter;
	}
	return take(parser) == ']' ? out : NULL;
}

static bool take_section(struct parser *parser)
{
	char *out = parser->key, letter;

	while (is_name_letter(letter = take(parser)) || letter == '.')
		*out++ = lower(letter);
	if (is_blank(letter))
		out = take_subsection(parser, out);
	else if (letter != ']')
		return false;
	if (!out || out == parser->key || out - parser->key > SECTION_LIMIT)
		return false;
	*out++ = '.';
	parser->section_length = (size_t)(out - parser->key);
	return true;
}

static bool take_escape(struct parser *parser, char **out)
{
	static const char written[] = "tbn\\\"", meant[] = "\t\b\n\\\"";
	char letter = take(parser);
	const char *found = strchr(written, letter);

	if (found)
		*(*out)++ = meant[found - written];
	return found || letter == '\n';
}

/* Blanks inside a value are kept as they are; git before 2.45 turned each into a space. */
static bool take_value(struct parser *parser)
{
	char *out = parser->value, *kept = out, letter;
	bool quoted = false;

	while ((letter = take(parser)) != '\n') {
		if (!quoted && (letter == '#' || letter == ';')) {
			skip_line(parser);
			break;
		}
		if (!quoted && is_blank(letter)) {
			if (out > parser->value)
				*out++ = letter;
			continue;
		}
		if (letter == '"')
			quoted = !quoted;
		else if (letter != '\\')
			*out++ = letter;
		else if (!take_escape(parser, &out))
			return false;
		kept = out;
	}
	*kept = '\0';
	return !quoted;
}

static bool take_setting(struct parser *parser, char letter, gitconfig_visit *visit, void *context)
{
	char *out = parser->key + parser->section_length;

	for (; is_name_letter(letter); letter = take(parser))
		*out++ = lower(letter);
	*out = '\0';
	while (letter == ' ' || letter == '\t')
		letter = take(parser);
	if (letter != '\n' && (letter != '=' || !take_value(parser)))
		return false;
	visit(context, parser->key, letter == '=' ? parser->value : NULL);
	return true;
}

bool gitconfig_parse(const char *data, size_t length, gitconfig_visit *visit, void *context)
{
	struct parser parser = {data, data + length, .key = xcalloc(length + 2, 1),
	                        .value = xcalloc(length + 1, 1)};
	bool valid = !memchr(data, '\0', length);

	if (length >= 3 && memcmp(data, "\xef\xbb\xbf", 3) == 0)
		parser.next += 3;
	while (valid && !parser.ended) {
		char letter = take(&parser);

		if (letter == '#' || letter == ';')
			skip_line(&parser);
		else if (letter == '[')
			valid = take_section(&parser);
		else if (isalpha((unsigned char)letter))
			valid = take_setting(&parser, letter, visit, context);
		else
			valid = letter == '\n' || is_blank(letter);
	}
	free(parser.key);
	free(parser.value);
	return valid;
}
