/* Which folders are guest-only. This part touches no file. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

#define SETTINGS_FORMAT "aibox guest-only v1"

/* Each list is a run of NUL-terminated strings that ends with an empty one. */
struct settings {
	const char *share, *store;
	const char *names;
	const char *existing; /* paths within the share */
};

/*
 * The text holds the format, the share, the store and the two lists, and the result points into it.
 * Returns false if it is anything else.
 */
bool settings_parse(const char *text, size_t length, struct settings *settings);

const char *list_next(const char *item);

/* The part of an absolute path that lies within the share, or NULL. */
const char *path_in_share(const struct settings *settings, const char *path);

/* The length of the guest-only folder that a path within the share names or lies in, or 0. */
size_t guest_only_length(const struct settings *settings, const char *path);
