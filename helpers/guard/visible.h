/* A guest's bytes, made safe to show. */
#pragma once

#include <stddef.h>
#include <stdio.h>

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
