/* Reading UTF-8 that may be malformed. */
#pragma once

#include <stddef.h>
#include <stdint.h>

#define UTF8_LONGEST 4

/*
 * The length of the character that starts these bytes (one or more), or 0 if they start with none.
 * Not for use from several threads.
 */
size_t utf8_decode(const unsigned char *bytes, size_t length, uint32_t *code);
