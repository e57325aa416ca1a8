#include "broker/overrides.h"

#include <ctype.h>
#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "broker/json.h"
#include "broker/names.h"
#include "common/percent.h"
#include "common/util.h"

#define OVERRIDE "a parameter could change the request's method"
#define ODD_PARTS                                                                                            \
	"only plain multipart/form-data is passed on, since a part could change the request's method"
#define BOUNDARY_LIMIT 70

/*
 * Frameworks drop or change punctuation in a name, so that ".method" and "[_method]" can both be "_method".
 * So only the letters count, up to a NUL, which ends the name for some.
 */
static bool is_among(const char *name, size_t length, const char *const *letters_of_names)
{
	char letters[32] = "";
	size_t count = 0;

	for (size_t at = 0; at < length && count < sizeof(letters) - 1; at++) {
		int escaped = length - at > 2 ? percent_escape(name + at) : -1;
		int byte = escaped < 0 ? (unsigned char)name[at] : escaped;

		if (byte == 0)
			break;
		if (isalnum(byte))
			letters[count++] = (char)byte;
		at += escaped < 0 ? 0 : 2;
	}
	return among(letters, letters_of_names) != NULL;
}

static bool is_override(const char *name, size_t length)
{
	return (is_among(name, length, NAMES("method")) && !isalpha((unsigned char)*name)) ||
	       is_among(name, length,
	                NAMES("xhttpmethodoverride", "xhttpmethod", "xmethodoverride", "httpmethod"));
}

static bool is_login(const char *name, size_t length)
{
	return is_among(name, length,
	                NAMES("accesstoken", "privatetoken", "jobtoken", "bearertoken", "sudo"));
}

static bool form_has(const char *form, size_t length, bool (*is_sought)(const char *, size_t))
{
	for (size_t start = 0, end; start < length; start = end + 1) {
		for (end = start; end < length && form[end] != '&' && form[end] != ';';)
			end++;
		const char *equals = memchr(form + start, '=', end - start);

		if (is_sought(form + start, equals ? (size_t)(equals - form) - start : end - start))
			return true;
	}
	return false;
}

const char *overrides_in_query(const char *query)
{
	if (form_has(query, strlen(query), is_login))
		return "a parameter names a login of its own";
	return form_has(query, strlen(query), is_override) ? OVERRIDE : NULL;
}

static void visit_member(void *found, const struct json_scanner *json, enum json_token token)
{
	(void)token;
	if (json->depth == 1 && strcasecmp(json_key(json, 0), "_method") == 0)
		*(bool *)found = true;
}

static const char *check_json(const char *body, size_t length)
{
	size_t start = 0;
	bool found = false;

	while (start < length && isspace((unsigned char)body[start]))
		start++;
	if (start == length || body[start] != '{')
		return NULL;
	struct json_scanner *json = xcalloc(1, sizeof(*json));

	json_start(json, visit_member, &found);
	json_feed(json, body, length);
	bool complete = json_complete(json);

	free(json);
	if (found)
		return OVERRIDE;
	return complete ? NULL : "the body is not the JSON that its type says";
}

/* What follows `NAME="VALUE"`, or NULL. The value has nothing at which parsers could disagree. */
static const char *skip_parameter(const char *text, const char *opening, bool is_name)
{
	const char *value = after_prefix(text, opening);
	size_t length = value ? strcspn(value, "\"\\;=") : 0;

	return value && value[length] == '"' && !(is_name && is_override(value, length)) ? value + length + 1
	                                                                                 : NULL;
}

/* Parsers find a part's name in many odd spellings, so just the usual one passes. */
static bool is_plain_part_header(const char *line, bool *is_named)
{
	static const char disposition[] = "Content-Disposition: form-data";
	static const char *const others[] = {"Content-Type: *", "Content-Length: *",
	                                     "Content-Transfer-Encoding: *", NULL};

	if (strncasecmp(line, disposition, strlen(disposition)) != 0)
		return matches_any(line, others, FNM_CASEFOLD) && !strcasestr(line, "name") &&
		       !strchr(strchr(line, ':') + 1, ':');
	const char *rest = skip_parameter(line + strlen(disposition), "; name=\"", true);

	if (rest && *rest)
		rest = skip_parameter(rest, "; filename=\"", false);
	*is_named = true;
	return rest && !*rest;
}

/* The part starts just after a boundary. */
static bool is_plain_part(const char *part, size_t length)
{
	const char *end = memmem(part, length, "\r\n\r\n", 4);
	bool is_plain =
		end && end > part && memcmp(part, "\r\n", 2) == 0 && !memchr(part, 0, (size_t)(end - part));
	bool is_named = false;

	for (const char *line = part + 2; is_plain && line < end;) {
		const char *line_end = memmem(line, (size_t)(end + 2 - line), "\r\n", 2);
		char *text = xasprintf("%.*s", (int)(line_end - line), line);

		is_plain = !strpbrk(text, "\r\n") && is_plain_part_header(text, &is_named);
		free(text);
		line = line_end + 2;
	}
	return is_plain && is_named;
}

static bool parts_are_plain(const char *boundary, const char *body, size_t length)
{
	const char *end = body + length, *at = body;
	size_t size = strlen(boundary);

	if (length < size || memcmp(body, boundary, size) != 0)
		return false;
	for (const char *next; (next = memmem(at + size, (size_t)(end - at) - size, boundary, size));
	     at = next)
		if (!is_plain_part(at + size, (size_t)(next - at) - size))
			return false;
	size_t left = (size_t)(end - at) - size;

	return (left == 2 || left == 4) && memcmp(at + size, "--\r\n", left) == 0;
}

static const char *check_parts(const char *type, const char *body, size_t length)
{
	const char *parameters = after_prefix(type, "multipart/form-data;");
	const char *value =
		parameters ? after_prefix(parameters + strspn(parameters, " "), "boundary=") : NULL;

	if (!value)
		return ODD_PARTS;
	bool quoted = *value == '"';
	size_t size = strspn(value + quoted, LETTERS DIGITS "-_.+");
	char *boundary = xasprintf("--%.*s", (int)size, value + quoted);
	bool is_plain = size > 0 && size <= BOUNDARY_LIMIT &&
	                strcmp(value + quoted + size, quoted ? "\"" : "") == 0 &&
	                parts_are_plain(boundary, body, length);

	free(boundary);
	return is_plain ? NULL : ODD_PARTS;
}

const char *overrides_in_body(const char *content_type, const char *body, size_t length)
{
	const char *type = content_type ? content_type : "", *reason = NULL;

	if (length == 0)
		return NULL;
	if (strcasestr(type, "multipart"))
		reason = check_parts(type, body, length);
	if (!reason && (strcasestr(type, "/json") || strcasestr(type, "+json")))
		reason = check_json(body, length);
	/* Some take a body with no type for a form. */
	if (!reason && (!isalpha((unsigned char)*type) || strcasestr(type, "urlencoded")) &&
	    form_has(body, length, is_override))
		reason = OVERRIDE;
	return reason;
}
