/*
 * The paths of brokered APIs, in requests and in rules. A server may decode, split or tidy a path in ways
 * that we cannot know. So a path has one spelling, which is both judged and sent on, and one that could
 * lead elsewhere under any of those readings has none. Link with jansson.
 */
#pragma once

#include <stdbool.h>
#include <stddef.h>

#define API_PATH_LIMIT 4096

/* Returns the spelling, which the caller frees. Or returns NULL, and *fault says what the path has. */
char *api_path_spell(const char *path, size_t length, const char **fault);

/*
 * Both are spelled. In the pattern, "*" is one segment, and "**", which may stand once, any number. A server
 * might split at an escaped separator, so a segment with one matches only itself or a "**" at the end.
 * With `keeps_slashes`, the server is known to take %2F as part of a name.
 */
bool api_path_matches(const char *pattern, const char *path, bool keeps_slashes);
