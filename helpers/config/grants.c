#include "config/grants.h"

#include "common/api_path.h"
#include "config/fault.h"
#include "config/pool.h"
#include "config/words.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#define HEADER_NAME LETTERS DIGITS "-_"

static const char *spell(const char *path)
{
	const char *why;
	char *spelled = api_path_spell(path, strlen(path), &why);

	if (!spelled)
		fault("%s is not a path such as /repos/ada/app/**: it has %s", shown(path), why);
	const char *copy = pool_copy(spelled, strlen(spelled));

	free(spelled);
	if (strchr(copy, ','))
		fault("%s has a comma, which would end the rule; put * in the place of that segment",
		      shown(path));
	return copy;
}

static const char *read_pattern(const char *path, size_t most_double_stars)
{
	const char *pattern = spell(path);
	size_t double_stars = 0;

	for (const char *star = strchr(pattern, '*'); star; star = strchr(star + strspn(star, "*"), '*')) {
		size_t count = strspn(star, "*");

		double_stars += count == 2;
		if (star[-1] != '/' || count > 2 || !strchr("/", star[count]) ||
		    double_stars > most_double_stars)
			fault("in %s, * must be a whole segment, and so must **, which can stand once in a "
			      "path",
			      shown(path));
	}
	return pattern;
}

const char *read_api_call(const struct field *field, const char *text)
{
	char *method = pool_copy(text, strcspn(text, " "));
	const char *path = text + strlen(method);

	(void)field;
	for (char *next = method; *next; next++)
		*next = (char)toupper((unsigned char)*next);
	if (!is_choice(method, "GET,POST,PUT,PATCH,DELETE") || !*path)
		fault("%s is not a rule such as 'GET /repos/ada/app/**'; the methods are GET, POST, PUT, "
		      "PATCH and DELETE",
		      shown(text));
	return pool_format("%s %s", method, read_pattern(path + strspn(path, " "), 1));
}

const char *read_api_rule(const struct field *field, const char *text)
{
	const char *set = pool_copy(text, strcspn(text, ":")), *scope = text + strlen(set);

	if (!made_of(set, SMALL_LETTERS DIGITS "-_") || strchr(text, ' '))
		return read_api_call(field, text);
	return *scope ? pool_format("%s:%s", set, read_pattern(pool_format("/%s", scope + 1), 0) + 1) : set;
}

const char *read_api_path(const struct field *field, const char *text)
{
	(void)field;
	return spell(text);
}

const char *read_header_name(const struct field *field, const char *text)
{
	(void)field;
	if (!made_of(text, HEADER_NAME))
		fault("%s is not the name of a header, such as X-Api-Version", shown(text));
	if (is_choice(lower_case(text),
	              "host,content-length,transfer-encoding,connection,upgrade,expect,te,accept-encoding"))
		fault("the broker sets %s itself", shown(text));
	return text;
}

const char *read_token_header(const struct field *field, const char *text)
{
	const char *name = pool_copy(text, strcspn(text, ":")), *scheme = text + strlen(name);

	scheme += strspn(scheme, ": ");
	/* The text is not shown, since it may hold the token. */
	if (!made_of(name, HEADER_NAME) || (*scheme && !made_of(scheme, LETTERS "-")) || strlen(scheme) > 16)
		fault("expected a header and the word before the token, such as 'Authorization: Bearer' or "
		      "X-Api-Key");
	return *scheme ? pool_format("%s: %s", read_header_name(field, name), scheme)
	               : read_header_name(field, name);
}

const char *read_variable_name(const struct field *field, const char *text)
{
	if (strchr(text, '='))
		fault("give only the variable's name; its value in the box is a placeholder");
	return read_variable(field, text);
}

const char *read_entry_name(const struct field *field, const char *text)
{
	(void)field;
	check_entry_name(text);
	return text;
}

const char *read_tool_name(const struct field *field, const char *text)
{
	(void)field;
	if (!made_of(text, LETTERS DIGITS "_.-/") || *text == '-' || strlen(text) > 128)
		fault("%s is not the name of a tool; name each one, with commas between them", shown(text));
	return text;
}

const char *read_word(const struct field *field, const char *text)
{
	(void)field;
	return text;
}
