#include "common/api_path.h"

#include <jansson.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "common/percent.h"
#include "common/util.h"

#define UNRESERVED LETTERS DIGITS "-._~"
/* These may mean something else to a server than their escapes do, so each stays as it was written. */
#define RESERVED "/!$&'()*+,=:@"
#define SEPARATORS "/;?#"

/* Some servers ignore spaces at the end of a segment, or dots beyond the second. */
static bool has_dot_segment(const char *decoded)
{
	for (const char *at = decoded; *at; at += strspn(at, SEPARATORS)) {
		size_t length = strcspn(at, SEPARATORS);

		if (strspn(at, ". +") == length && memchr(at, '.', length))
			return true;
		at += length;
	}
	return false;
}

static const char *find_fault(const char *decoded, size_t length)
{
	json_t *text = json_stringn(decoded, length);

	if (!text)
		return "bytes that are not UTF-8";
	json_decref(text);
	for (size_t at = 0; at < length; at++)
		if ((unsigned char)decoded[at] < ' ' || decoded[at] == 0x7f)
			return "a control character";
	if (strpbrk(decoded, "%\\"))
		return "a backslash, or a '%' that is no escape or is escaped itself";
	if (strstr(decoded, "//"))
		return "an empty segment";
	return has_dot_segment(decoded) ? "a dot segment" : NULL;
}

static char *respell(const char *written)
{
	char *spelled = xcalloc(3 * strlen(written) + 1, 1), *end = spelled;

	for (const char *at = written; *at; at++) {
		int escaped = percent_escape(at), byte = escaped < 0 ? (unsigned char)*at : escaped;

		if (strchr(escaped < 0 ? UNRESERVED RESERVED : UNRESERVED, byte))
			*end++ = (char)byte;
		else
			end += snprintf(end, sizeof("%00"), "%%%02X", (unsigned char)byte);
		at += escaped < 0 ? 0 : 2;
	}
	return spelled;
}

char *api_path_spell(const char *path, size_t length, const char **fault)
{
	if (length == 0 || length > API_PATH_LIMIT || *path != '/') {
		*fault = length > API_PATH_LIMIT ? "more than 4,096 bytes" : "no '/' at its start";
		return NULL;
	}
	char *written = xasprintf("%.*s", (int)length, path), *decoded = xstrdup(written);

	*fault = strpbrk(written, ";?#") ? "a ';', '?' or '#'" : find_fault(decoded, percent_decode(decoded));
	char *spelled = *fault ? NULL : respell(written);

	free(decoded);
	free(written);
	return spelled;
}

/* With its leading slash. */
static size_t segment_length(const char *text)
{
	return 1 + strcspn(text + 1, "/");
}

static bool is_one_segment(const char *segment, bool keeps_slashes)
{
	static const char *const escapes[] = {"%3B", "%3F", "%23", "%2F"};
	size_t length = segment_length(segment);

	for (size_t index = 0; index < COUNT_OF(escapes) - keeps_slashes; index++)
		if (memmem(segment, length, escapes[index], strlen(escapes[index])))
			return false;
	return length > 1;
}

bool api_path_matches(const char *pattern, const char *path, bool keeps_slashes)
{
	while (*pattern && strcmp(pattern, "/**") != 0) {
		size_t length = segment_length(pattern);
		bool is_any = strncmp(pattern, "/**/", 4) == 0;

		if (is_any && api_path_matches(pattern + length, path, keeps_slashes))
			return true;
		if (!*path)
			return false;
		bool is_wild = is_any || (length == 2 && pattern[1] == '*');

		if (is_wild ? !is_one_segment(path, keeps_slashes)
		            : segment_length(path) != length || memcmp(pattern, path, length) != 0)
			return false;
		pattern += is_any ? 0 : length;
		path += segment_length(path);
	}
	return *pattern || !*path;
}
