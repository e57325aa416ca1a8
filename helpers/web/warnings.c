#include "web/warnings.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "common/util.h"
#include "web/command.h"
#include "web/reply.h"

#define CUT_MARK " [...]"

/* Where the warning's own words start, or NULL if the line is none. */
static const char *after_mark(const char *line)
{
	const char *rest = after_prefix(line, "aibox");

	return rest ? after_prefix(rest + strspn(rest, SMALL_LETTERS "-"), ": warning: ") : NULL;
}

static const char *end_of_line(const char *line, const char *end)
{
	const char *found = memchr(line, '\n', (size_t)(end - line));

	return found ? found : end;
}

static void add_once(json_t *warnings, const char *words, size_t length)
{
	char *cut = length > WARNING_SIZE ? xasprintf("%.*s" CUT_MARK, (int)WARNING_SIZE, words) : NULL;
	json_t *warning = cut ? text_of(cut, strlen(cut)) : text_of(words, length);
	size_t index = 0, count = json_array_size(warnings);

	while (index < count && !json_equal(json_array_get(warnings, index), warning))
		index++;
	if (index == WARNING_LIMIT && count == WARNING_LIMIT)
		json_array_append_new(warnings,
		                      json_string("there were more warnings than the console keeps"));
	else if (index == count)
		json_array_append(warnings, warning);
	json_decref(warning);
	free(cut);
}

json_t *warnings_in(const char *printed, size_t length)
{
	json_t *warnings = json_array();
	const char *end = printed + length;

	for (const char *line = printed; line < end && json_array_size(warnings) <= WARNING_LIMIT;) {
		const char *words = after_mark(line), *last = end_of_line(line, end);

		while (words && last < end && strncmp(last, "\n  ", 3) == 0)
			last = end_of_line(last + 1, end);
		if (words)
			add_once(warnings, words, (size_t)(last - words));
		line = last + 1;
	}
	return warnings;
}

json_t *warnings_in_file(int fd)
{
	size_t length;
	char *printed = read_tail(fd, RESULT_LIMIT, &length);
	json_t *warnings = warnings_in(printed, length);

	free(printed);
	return warnings;
}

void warnings_print(const json_t *warnings, int fd)
{
	for (size_t index = 0; index < json_array_size(warnings); index++)
		dprintf(fd, WARNING_MARK "%s\n", json_string_value(json_array_get(warnings, index)));
}
