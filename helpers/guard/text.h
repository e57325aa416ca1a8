/* Texts in memory, and their digests. */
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
