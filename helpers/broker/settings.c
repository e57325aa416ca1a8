#include "broker/settings.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "common/number.h"
#include "common/util.h"

#define MAX_SETTINGS_BYTES (16 << 20)

bool settings_load(struct settings *settings, const char *path)
{
	settings->data = read_file(path, MAX_SETTINGS_BYTES, &settings->length);
	if (!settings->data)
		settings->length = 0;
	/* The version is written last, so a file that was cut short has none. */
	if (settings_number(settings, NULL, "version") != 1)
		settings_free(settings);
	return settings->length > 0;
}

void settings_free(struct settings *settings)
{
	free(settings->data);
	*settings = (struct settings){0};
}

const char *settings_text(const struct settings *settings, const char *provider, const char *name)
{
	char prefix[128];

	snprintf(prefix, sizeof(prefix), "%s%s%s=", provider ? provider : "", provider ? "." : "", name);
	for (size_t at = 0; at < settings->length; at += strlen(settings->data + at) + 1)
		if (strncmp(settings->data + at, prefix, strlen(prefix)) == 0)
			return settings->data + at + strlen(prefix);
	return "";
}

long long settings_number(const struct settings *settings, const char *provider, const char *name)
{
	const char *text = settings_text(settings, provider, name);

	/* To a caller -1 means "no cap", so a damaged number reads as 0, which lets nothing through. */
	return *text ? number_or(text, LLONG_MAX, 0) : -1;
}
