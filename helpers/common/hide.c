#include "common/hide.h"

#include <ctype.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <utf8proc.h>

#include "common/util.h"

#define LIST_BYTES_MAX (1 << 20)
#define GLOB_CHARACTERS "*?[]\\"

/*
 * One spelling for all that a file system may treat as the same name: ext4 and others can ignore case,
 * the composition of accents, and characters with no width. From malloc.
 */
static char *fold(const char *name)
{
	char *lowered = xstrdup(name);
	bool ascii = true;
	utf8proc_uint8_t *folded;

	for (char *next = lowered; *next; next++) {
		ascii &= isascii(*next);
		*next = (char)tolower((unsigned char)*next);
	}
	if (ascii ||
	    utf8proc_map((utf8proc_uint8_t *)lowered, 0, &folded,
	                 UTF8PROC_NULLTERM | UTF8PROC_DECOMPOSE | UTF8PROC_CASEFOLD | UTF8PROC_IGNORE) < 0)
		return lowered;
	free(lowered);
	return (char *)folded;
}

static struct hide_list parse(const char *text, size_t length)
{
	struct hide_list list = {0};

	for (size_t at = 0; at < length; at += strlen(text + at) + 1) {
		list.globs = xreallocarray(list.globs, list.count + 1, sizeof(*list.globs));
		list.globs[list.count++] = fold(text + at);
	}
	return list;
}

bool hide_read(struct hide_list *list, int fd)
{
	size_t length;
	char *text = read_limited(fd, LIST_BYTES_MAX, &length);

	if (!text)
		return false;
	*list = parse(text, length);
	free(text);
	return true;
}

struct hide_list hide_load(const char *path)
{
	struct hide_list list;
	int fd = open(path, O_RDONLY | O_CLOEXEC);

	if (fd < 0 || !hide_read(&list, fd))
		die_errno("cannot read %s", path);
	close(fd);
	return list;
}

void hide_free(struct hide_list *list)
{
	while (list->count > 0)
		free(list->globs[--list->count]);
	free(list->globs);
	list->globs = NULL;
}

static bool may_match(char of_glob, char of_name)
{
	return of_glob == of_name || strchr(GLOB_CHARACTERS, of_glob);
}

/* The two ends are compared first, since every look-up of a guest is tried on up to 1,000 globs. */
static bool matches(const char *glob, const char *name, size_t length)
{
	return *glob && length > 0 && may_match(*glob, *name) &&
	       may_match(glob[strlen(glob) - 1], name[length - 1]) && fnmatch(glob, name, 0) == 0;
}

static bool hides_folded(const struct hide_list *list, const char *name, size_t length)
{
	bool listed = false;

	for (size_t i = 0; i < list->count && !listed; i++)
		listed = *list->globs[i] != '!' && matches(list->globs[i], name, length);
	for (size_t i = 0; i < list->count && listed; i++)
		listed = *list->globs[i] != '!' || !matches(list->globs[i] + 1, name, length);
	return listed;
}

bool hide_name(const struct hide_list *list, const char *name)
{
	if (list->count == 0 || strcmp(name, ".") == 0 || strcmp(name, "..") == 0)
		return false;

	char *folded = fold(name);
	size_t length = strlen(folded);
	bool hidden = hides_folded(list, folded, length);

	/* FAT and SMB drop the dots and spaces at the end of a name. */
	while (!hidden && length > 0 && strchr(". ", folded[length - 1])) {
		folded[--length] = '\0';
		hidden = hides_folded(list, folded, length);
	}
	free(folded);
	return hidden;
}

bool hide_path(const struct hide_list *list, const char *path)
{
	char *parts = xstrdup(path);
	bool hidden = false;

	for (char *rest = parts; rest && !hidden;)
		hidden = hide_name(list, strsep(&rest, "/"));
	free(parts);
	return hidden;
}

bool hide_may_be_short_name(const char *name)
{
	const char *tilde = strchr(name, '~');

	return tilde && isalnum((unsigned char)tilde[1]) && strlen(name) < sizeof("12345678.123.");
}
