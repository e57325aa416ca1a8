/* What lib/keys/broker.door.sh wrote: NAME=VALUE entries that end in NUL. Read for each request. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

struct settings {
	char *data;
	size_t length;
};

/* On failure the settings are empty. Either way, call settings_free. */
bool settings_load(struct settings *settings, const char *path);
void settings_free(struct settings *settings);
/* The value of NAME, or with a provider of PROVIDER.NAME. A missing one is empty. */
const char *settings_text(const struct settings *settings, const char *provider, const char *name);
/* The same as a number; a missing one is -1. */
long long settings_number(const struct settings *settings, const char *provider, const char *name);
