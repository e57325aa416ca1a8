/*
 * The guard's folder on the host, which is the helper's working folder:
 *
 *   settings     what to watch, from lib/guard/scan.sh
 *   baseline     the accepted state of each watched file
 *   objects/     contents, named by their digest
 *   folders      the identity of each root, from lib/base/moved-folders.sh
 *   other-box    exists while another box can write one of the roots
 *   saved/       what a restore replaced
 *   seen/        the results of the last scan
 *   live/        the watcher's results: a link into the runtime folder, which a guest cannot fill
 *
 * The first two and the results are lists of NUL-ended fields; the first field names the format.
 */
#pragma once

#include <stdbool.h>
#include <stdio.h>

#include "common/text.h"
#include "guard/digest.h"

struct fields {
	char *data;
	size_t length, next;
	const char *path;
};

/* False if there is no such file. Any other fault, another format included, is fatal. */
bool fields_open(struct fields *fields, const char *path, const char *format);
/* For a cache: false for any fault. A file that was cut short is read up to its last whole field. */
bool fields_open_cache(struct fields *fields, const char *path, const char *format);
bool fields_left(const struct fields *fields);
char *fields_take(struct fields *fields);
void field_put(FILE *out, const char *text);
void field_put_number(FILE *out, long long number);

/* Replace a file whole or not at all. */
void store_write(const char *path, const char *data, size_t length, bool durable);

void object_put(const struct digest *name, const char *data, size_t length);
/* NULL if it is missing or damaged. */
char *object_get(const struct digest *name, size_t *length);

/* A growing list of words that always ends with NULL. It does not own them. */
struct words {
	char **at;
	size_t count;
};

void words_start(struct words *words);
void words_add(struct words *words, char *word);
bool words_have(const struct words *words, const char *word);
/* The folder among these that holds path, or NULL. */
const char *words_holding(const struct words *folders, const char *path);

struct settings {
	struct words roots, watch, skip;
};

void settings_load(struct settings *settings);
