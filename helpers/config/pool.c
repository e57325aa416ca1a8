#include "config/pool.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct block {
	struct block *previous;
	max_align_t data[];
};

static struct block *newest;

void *pool_alloc(size_t size)
{
	struct block *block = xcalloc(1, sizeof(*block) + size);

	block->previous = newest;
	newest = block;
	return block->data;
}

char *pool_copy(const char *text, size_t length)
{
	return memcpy(pool_alloc(length + 1), text, length);
}

char *pool_format(const char *format, ...)
{
	va_list arguments;
	char *text;

	va_start(arguments, format);
	int length = vasprintf(&text, format, arguments);
	va_end(arguments);
	if (length < 0)
		die("out of memory");
	char *copy = pool_copy(text, (size_t)length);
	free(text);
	return copy;
}

void pool_release(void)
{
	while (newest) {
		struct block *previous = newest->previous;

		free(newest);
		newest = previous;
	}
}

void buffer_add_bytes(struct buffer *buffer, const char *bytes, size_t length)
{
	if (!buffer->data || buffer->length + length >= buffer->capacity) {
		buffer->capacity = 2 * (buffer->length + length) + 16;
		buffer->data = memcpy(pool_alloc(buffer->capacity), buffer_text(buffer), buffer->length);
	}
	memcpy(buffer->data + buffer->length, bytes, length);
	buffer->length += length;
}

void buffer_add(struct buffer *buffer, const char *text)
{
	buffer_add_bytes(buffer, text, strlen(text));
}

const char *buffer_text(const struct buffer *buffer)
{
	return buffer->data ? buffer->data : "";
}
