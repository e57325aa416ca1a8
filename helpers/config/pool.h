/* Memory that lives until pool_release, so that a fault can unwind without leaking. */
#pragma once

#include "common/util.h"

void *pool_alloc(size_t size);
char *pool_copy(const char *text, size_t length);
char *pool_format(const char *format, ...) PRINTF_LIKE(1, 2);
void pool_release(void);

/* A growing string. Start from {0}. */
struct buffer {
	char *data;
	size_t length, capacity;
};

void buffer_add_bytes(struct buffer *buffer, const char *bytes, size_t length);
void buffer_add(struct buffer *buffer, const char *text);
const char *buffer_text(const struct buffer *buffer);
