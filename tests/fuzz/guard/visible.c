/* Whatever the bytes, what is shown is UTF-8 with no controls, the same whole or in pieces. */
#include "common/text.h"

#include <assert.h>
#include <jansson.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include "guard/visible.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/* Puts the input across the end of the first piece that copy_visible reads. */
#define PADDING (BUFSIZ - 8)

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct text padded, whole, pieces;

	text_start(&padded);
	fprintf(padded.stream, "%*s", PADDING, "");
	fwrite(data, 1, size, padded.stream);
	text_finish(&padded);
	FILE *in = fmemopen(padded.data, padded.length, "r");

	text_start(&whole);
	text_start(&pieces);
	write_visible(whole.stream, (const char *)data, size, AS_LINES);
	copy_visible(in, pieces.stream);
	text_finish(&whole);
	text_finish(&pieces);
	json_t *valid = json_stringn(whole.data, whole.length);

	assert(valid && strcmp(whole.data, pieces.data + PADDING) == 0);
	for (const unsigned char *byte = (void *)whole.data; (char *)byte < whole.data + whole.length;
	     byte++) {
		assert((*byte >= ' ' || *byte == '\n' || *byte == '\t') && *byte != 0x7f);
		assert(byte[0] != 0xc2 || byte[1] >= 0xa0);
	}
	json_decref(valid);
	fclose(in);
	free(padded.data);
	free(whole.data);
	free(pieces.data);
	return 0;
}
