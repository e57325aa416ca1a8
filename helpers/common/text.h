/* A text that is written in memory, with stdio. */
#pragma once

#include <stddef.h>
#include <stdio.h>

/* Write to stream, then text_finish() makes data and length valid. Free data. */
struct text {
	FILE *stream;
	char *data;
	size_t length;
};

void text_start(struct text *text);
void text_finish(struct text *text);
