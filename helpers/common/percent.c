#include "common/percent.h"

#include <stdio.h>
#include <string.h>

#include "common/number.h"

int percent_escape(const char *text)
{
	if (text[0] != '%' || hex_digit(text[1]) < 0 || hex_digit(text[2]) < 0)
		return -1;
	return hex_digit(text[1]) * 16 + hex_digit(text[2]);
}

size_t percent_decode(char *text)
{
	size_t length = 0;

	for (const char *next = text; *next;) {
		int byte = percent_escape(next);

		text[length++] = (char)(byte < 0 ? *next : byte);
		next += byte < 0 ? 1 : 3;
	}
	text[length] = '\0';
	return length;
}

void percent_encode(char *out, const char *text, const char *plain)
{
	for (*out = '\0'; *text; text++)
		out += snprintf(out, sizeof("%FF"), strchr(plain, *text) ? "%c" : "%%%02X",
		                (unsigned char)*text);
}
