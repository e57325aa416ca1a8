/* From a request's fields to the words of a command. A value is one word, and never an option. */
#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "common/percent.h"
#include "common/util.h"
#include "web/request.h"

#define SIGNS "$?=~*!<|"
#define NAME_SIZE 32

static const struct refusal fine;

/* In place. Fails on a "%" that starts no escape, and on an escaped NUL. */
static bool decode_value(char *text)
{
	for (char *next = text; *next; next++) {
		if (*next == '+')
			*next = ' ';
		if (*next == '%' && percent_escape(next) <= 0)
			return false;
	}
	percent_decode(text);
	return true;
}

/* A name with no "=" is true. */
static struct refusal parse_query(json_t *fields, const char *query)
{
	char *copy = xstrdup(query), *rest = *copy ? copy : NULL;
	bool valid = true;

	while (valid && rest) {
		char *value = strsep(&rest, "&"), *name = strsep(&value, "=");

		valid = !json_object_get(fields, name) && (!value || decode_value(value)) &&
		        json_object_set_new(fields, name, value ? json_string(value) : json_true()) == 0;
	}
	free(copy);
	return valid ? fine : refuse(400, "the query is malformed, or repeats a field");
}

/* The parser's own message is not passed on, since it quotes the body. */
static struct refusal parse_fields(struct call *call, const struct route *route, const char *query,
                                   const char *body, size_t length)
{
	if (strcmp(route->method, "GET") == 0) {
		call->fields = json_object();
		return parse_query(call->fields, query);
	}
	if (*query)
		return refuse(400, "a POST takes its fields in the body, not in the query");
	call->fields = length ? json_loadb(body, length, JSON_REJECT_DUPLICATES, NULL) : json_object();
	return json_is_object(call->fields) ? fine : refuse(400, "the body is not a JSON object");
}

static bool field_name(char name[NAME_SIZE], const char *word)
{
	if (!strchr(SIGNS, *word))
		return false;
	word += strspn(word, SIGNS "-");
	snprintf(name, NAME_SIZE, "%.*s", (int)strcspn(word, " "), word);
	return true;
}

static struct refusal check_names(json_t *fields, const struct route *route)
{
	bool is_job = route->kind == ROUTE_JOB || route->kind == ROUTE_REPORT;
	const char *given;
	json_t *value;

	json_object_foreach(fields, given, value)
	{
		bool known = strcmp(given, "box") == 0 || (is_job && strcmp(given, "title") == 0);
		char name[NAME_SIZE];

		for (const char *const *word = route->words; *word && !known; word++)
			known = field_name(name, *word) && strcmp(name, given) == 0;
		if (!known)
			return refuse(400, "%s has no field '%.40s'", route->path, given);
	}
	return fine;
}

static struct refusal check_text(const char *name, const json_t *value, bool for_stdin)
{
	const char *text = json_string_value(value);

	if (!text || (!*text && !for_stdin))
		return refuse(400, "'%s' must be text, and not empty", name);
	if (strlen(text) > VALUE_LIMIT)
		return refuse(400, "'%s' is over the limit of %zu bytes", name, VALUE_LIMIT);
	if (*text == '-' && !for_stdin)
		return refuse(400, "'%s' must not start with '-'", name);
	for (const char *next = text; *next; next++)
		if (iscntrl((unsigned char)*next))
			return refuse(400, "'%s' must not hold a control character", name);
	return fine;
}

static struct refusal check_folder(const char *name, const json_t *value)
{
	struct refusal refusal = check_text(name, value, false);
	const char *text = json_string_value(value);

	if (refusal.status || *text == '/' || *text == '~' || strcmp(text, "none") == 0)
		return refusal;
	return refuse(400, "'%s' must be a full path, or one that starts with ~/", name);
}

static void add_word(struct call *call, const char *word)
{
	const char **end = call->words;

	while (*end)
		end++;
	*end = word;
}

static struct refusal expand_list(struct call *call, const char *option, const char *name, const json_t *list)
{
	if (!json_is_array(list) || json_array_size(list) > LIST_LIMIT)
		return refuse(400, "'%s' must be a list of at most %zu texts", name, LIST_LIMIT);
	for (size_t index = 0; index < json_array_size(list); index++) {
		const json_t *value = json_array_get(list, index);
		struct refusal refusal = check_text(name, value, false);

		if (refusal.status)
			return refusal;
		add_word(call, option);
		add_word(call, json_string_value(value));
	}
	return fine;
}

static struct refusal expand_word(struct call *call, const char *word)
{
	char name[NAME_SIZE];

	if (!field_name(name, word)) {
		add_word(call, word);
		return fine;
	}
	const json_t *value = json_object_get(call->fields, name);
	bool is_option = word[1] == '-';

	if (!value)
		return strchr("$|~", *word) && !is_option ? refuse(400, "'%s' is missing", name) : fine;
	if (*word == '*')
		return expand_list(call, word + 1, name, value);
	if (*word == '|') {
		call->prompt = json_string_value(value);
		return json_string_length(value) ? fine
		                                 : refuse(400, "'%s' must be text, and not empty", name);
	}
	if (*word == '!') {
		if (json_is_true(value))
			add_word(call, word + 1);
		return json_is_boolean(value) ? fine : refuse(400, "'%s' must be true or false", name);
	}
	if (*word == '<') {
		const char *flag = strchr(word, ' ');

		call->secret = json_string_value(value);
		if (flag)
			add_word(call, flag + 1);
	} else {
		if (is_option)
			add_word(call, word + 1);
		add_word(call, json_string_value(value));
	}
	return *word == '~' ? check_folder(name, value) : check_text(name, value, *word == '<');
}

struct refusal call_parse(struct call *call, const struct route *route, const char *query, const char *body,
                          size_t body_length)
{
	*call = (struct call){0};
	struct refusal refusal = parse_fields(call, route, query ? query : "", body, body_length);
	const json_t *box = json_object_get(call->fields, "box"),
		     *title = json_object_get(call->fields, "title");

	if (!refusal.status)
		refusal = check_names(call->fields, route);
	if (!refusal.status && box)
		refusal = check_text("box", box, false);
	if (!refusal.status && title)
		refusal = check_text("title", title, false);
	call->box = json_string_value(box);
	for (const char *const *word = route->words; *word && !refusal.status; word++)
		refusal = expand_word(call, *word);
	return refusal;
}
