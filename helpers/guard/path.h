/* Paths in a share, where no link may be followed. */
#pragma once

#include <stdbool.h>

#include "common/journal.h"

/* What follows folder in path ("" or "/…"), or NULL when path is not within it. */
const char *path_below(const char *path, const char *folder);
char *path_parent(const char *path);
/* The absolute path that target names from folder, if no component of it is a link. */
char *path_resolve(const char *folder, const char *target);
/* True for a target like "a/../b", where a link at "a" would change where ".." leads. */
bool path_turns_back(const char *target);
/* Open a folder by its absolute path, following no link. Returns -1 with errno set. */
int open_folder(const char *path, int flags);
/* What is at an absolute path, following no link. */
struct journal_file path_look(const char *path);
