#include "common/text.h"

#include "common/util.h"

void text_start(struct text *text)
{
	text->stream = open_memstream(&text->data, &text->length);
	if (!text->stream)
		die("out of memory");
}

void text_finish(struct text *text)
{
	if (ferror(text->stream) || fclose(text->stream) != 0)
		die("out of memory");
}
