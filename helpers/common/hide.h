/*
 * The names that a box may not see (the setting "hide"). A name is judged alone, never as part of a path,
 * since a guest can rename the folders above it. Link with libutf8proc.
 */
#pragma once

#include <stdbool.h>
#include <stddef.h>

struct hide_list {
	char **globs; /* folded as names are; an exception starts with "!" */
	size_t count;
};

/* The file has the entries of the setting, with a NUL after each. False, with errno set, if unreadable. */
bool hide_read(struct hide_list *list, int fd);
/* The same by its path, where failure is fatal. */
struct hide_list hide_load(const char *path);
void hide_free(struct hide_list *list);

/* True if an entry matches and no exception does, in any spelling that a file system may take for this. */
bool hide_name(const struct hide_list *list, const char *name);
/* Whether some part of the path is hidden. */
bool hide_path(const struct hide_list *list, const char *path);
/* Whether this may be the short name that FAT, NTFS or SMB gives a file beside its own, such as ENV~1. */
bool hide_may_be_short_name(const char *name);
