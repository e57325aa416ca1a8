/* Git's config syntax. A guest could hide a key in any difference from git's own reading. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

/* The key is as `git config --list` prints it. A key with no "=" has the value NULL. */
typedef void gitconfig_visit(void *context, const char *key, const char *value);

/* False for a syntax error, a NUL or a huge key, possibly after some visits. */
bool gitconfig_parse(const char *data, size_t length, gitconfig_visit *visit, void *context);
