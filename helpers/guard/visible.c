#include "guard/visible.h"

#include <string.h>

#include "common/text.h"
#include "common/utf8.h"
#include "common/util.h"

static bool is_deceptive(uint32_t code)
{
	static const uint32_t ranges[][2] = {{0x80, 0x9f},      {0x61c, 0x61c},   {0x200b, 0x200f},
	                                     {0x2028, 0x202e},  {0x2060, 0x2069}, {0xfeff, 0xfeff},
	                                     {0xe0000, 0xe01ef}};

	for (size_t index = 0; index < COUNT_OF(ranges); index++)
		if (code >= ranges[index][0] && code <= ranges[index][1])
			return true;
	return false;
}

static size_t write_character(FILE *out, const char *data, size_t length, enum visible form)
{
	uint32_t code;
	size_t size = utf8_decode((const unsigned char *)data, length, &code);
	bool layout = form == AS_LINES && (code == '\n' || code == '\t');

	if (size == 0 || code == 0x7f || (code < ' ' && !layout))
		fprintf(out, "\\x%02x", (unsigned char)*data);
	else if (code == '\\' && form == AS_WORD)
		fputs("\\\\", out);
	else if (size > 1 && is_deceptive(code))
		fprintf(out, "\\u{%x}", code);
	else
		fwrite_unlocked(data, 1, size, out);
	return size ? size : 1;
}

void write_visible(FILE *out, const char *data, size_t length, enum visible form)
{
	for (size_t done = 0; done < length;)
		done += write_character(out, data + done, length - done, form);
}

char *visible_word(const char *word)
{
	struct text text;

	text_start(&text);
	write_visible(text.stream, word, strlen(word), AS_WORD);
	text_finish(&text);
	return text.data;
}

void copy_visible(FILE *in, FILE *out)
{
	char data[BUFSIZ];
	size_t length = 0, got;

	while ((got = fread(data + length, 1, sizeof(data) - length, in)) > 0) {
		size_t done = 0;

		/* The rest of the last character may be in the next piece. */
		for (length += got; length - done >= UTF8_LONGEST;)
			done += write_character(out, data + done, length - done, AS_LINES);
		length -= done;
		memmove(data, data + done, length);
	}
	write_visible(out, data, length, AS_LINES);
}
