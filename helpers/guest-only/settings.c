#include "guest-only/settings.h"

#include <string.h>

const char *list_next(const char *item)
{
	return item + strlen(item) + 1;
}

/* What follows a list, or NULL if the list does not end in time. */
static const char *after_list(const char *item, const char *end)
{
	while (item < end && *item)
		item = list_next(item);
	return item < end ? item + 1 : NULL;
}

bool settings_parse(const char *text, size_t length, struct settings *settings)
{
	const char *end = text + length;

	if (length <= sizeof(SETTINGS_FORMAT) || end[-1] != '\0' || strcmp(text, SETTINGS_FORMAT) != 0)
		return false;
	settings->share = list_next(text);
	settings->store = list_next(settings->share);
	if (settings->store == end || *settings->share != '/' || *settings->store != '/')
		return false;
	settings->names = list_next(settings->store);
	settings->existing = after_list(settings->names, end);
	return settings->existing && after_list(settings->existing, end) == end;
}

const char *path_in_share(const struct settings *settings, const char *path)
{
	size_t length = strlen(settings->share);

	return strncmp(path, settings->share, length) == 0 && path[length] == '/' ? path + length + 1 : NULL;
}

static bool is_word(const char *text, size_t length, const char *word)
{
	return strlen(word) == length && memcmp(text, word, length) == 0;
}

size_t guest_only_length(const struct settings *settings, const char *path)
{
	for (const char *part = path; *part; part += strspn(part, "/")) {
		size_t length = strcspn(part, "/");

		for (const char *name = settings->names; *name; name = list_next(name))
			if (is_word(part, length, name))
				return (size_t)(part - path) + length;
		/* Nothing in .git is guest-only: a branch named build/x is a folder "build" there. */
		if (is_word(part, length, ".git"))
			break;
		part += length;
	}
	return 0;
}
