#include "guard/text.h"

#include <sha2.h>
#include <string.h>

#include "common/util.h"

struct digest digest_of(const void *data, size_t length)
{
	struct digest digest;

	SHA256Data(data, length, digest.hex);
	return digest;
}

bool digest_equal(const struct digest *first, const struct digest *second)
{
	return strcmp(first->hex, second->hex) == 0;
}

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
