/* Digests, paths by their spelling, and a guest's bytes made safe to show. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdio.h>

/* SHA-256 in hex. The empty string stands for "nothing". */
struct digest {
	char hex[65];
};

struct digest digest_of(const void *data, size_t length);
bool digest_equal(const struct digest *first, const struct digest *second);

/* A growing text: write to stream, then text_finish() makes data and length valid. Free data. */
struct text {
	FILE *stream;
	char *data;
	size_t length;
};

void text_start(struct text *text);
void text_finish(struct text *text);

/*
 * Write valid UTF-8 in which controls, stray bytes, and characters that reorder or hide text are
 * spelled as escapes. A word also has its tabs, newlines and backslashes escaped, so that no two
 * words look alike; lines keep them.
 */
enum visible { AS_WORD, AS_LINES };
void write_visible(FILE *out, const char *data, size_t length, enum visible form);
char *visible_word(const char *word);
/* Copy a stream of any size AS_LINES. */
void copy_visible(FILE *in, FILE *out);

/* What follows folder in path ("" or "/…"), or NULL when path is not within it. */
const char *path_below(const char *path, const char *folder);
char *path_parent(const char *path);
/* The absolute path that target names from folder, if no component of it is a link. */
char *path_resolve(const char *folder, const char *target);
/* True for a target like "a/../b", where a link at "a" would change where ".." leads. */
bool path_turns_back(const char *target);
/* Open a folder by its absolute path, following no link. Returns -1 with errno set. */
int open_folder(const char *path, int flags);
