/*
 * Which part of a watched file matters. Everyday work rewrites .git/config and package.json, so only
 * the settings that can run something are compared. What cannot be parsed matters whole.
 */
#pragma once

#include "common/text.h"
#include "guard/digest.h"
#include "guard/rules.h"

struct meaning {
	struct text listed;   /* one visible line for each setting that matters */
	struct text alarm;    /* what of it runs unseen */
	size_t setting_count; /* of lines in listed */
	char *local_origin;   /* remote.origin.url, if that is an absolute path; or NULL */
	/* Told of each path that the file makes git use, as it is written there. May be NULL. */
	void (*refer)(void *context, const char *target, enum kind kind);
	void *context;
};

/* The caller sets refer and context, and zeroes the rest. */
void meaning_read(struct meaning *meaning, enum kind kind, const char *path, const char *data, size_t length);
void meaning_free(struct meaning *meaning);

/* Starts the line that stands for a file's whole content, or for a part that is not shown. */
#define MEANING_OPAQUE '\t'
