/* No clipboard sequence comes out, the cuts between reads change nothing, and what is clean stays. */
#include "terminal/filter.h"

#include <assert.h>
#include <ctype.h>
#include <stdlib.h>
#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

struct bytes {
	uint8_t *data;
	size_t length;
};

static struct bytes filtered(const uint8_t *data, size_t size, size_t piece)
{
	struct filter filter = {0};
	struct bytes out = {calloc(FILTER_ROOM(size) + 1, 1), 0};

	for (size_t at = 0; at < size; at += piece) {
		size_t length = size - at < piece ? size - at : piece;
		size_t written = filter_pass(&filter, data + at, length, out.data + out.length);

		assert(written <= FILTER_ROOM(length));
		out.length += written;
	}
	out.length += filter_finish(&filter, out.data + out.length);
	return out;
}

static bool is_clipboard(unsigned long number)
{
	return number == 50 || number == 52 || number == 1337 || number == 5522 || number > 65535;
}

static void check_sequence(const char *text)
{
	char *end;

	if (text[0] == '\235') {
		unsigned long number = strtoul(text + 1, &end, 10);

		assert(*end != ';' || text[1 + strspn(text + 1, " \t\n\v\f\r")] == '-' ||
		       !is_clipboard(number));
	} else if (text[0] == '\033') {
		assert(text[1] >= ' ' && text[1] <= '~');
		if (text[1] == 'P')
			assert(text[2 + strspn(text + 2, "0123456789;$+")] == 'q');
		if (text[1] == ']' && !isalpha((unsigned char)text[2])) {
			unsigned long number = strtoul(text + 2, &end, 10);

			assert(isdigit((unsigned char)text[2]) && !is_clipboard(number));
			assert(*end == ';' || *end == '\a' || strncmp(end, "\033\\", 2) == 0);
		}
	}
}

static bool same(struct bytes first, const uint8_t *data, size_t length)
{
	return first.length == length && memcmp(first.data, data, length) == 0;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct bytes whole = filtered(data, size, size), cut = filtered(data, size, 1);
	struct bytes again = filtered(whole.data, whole.length, 3);

	assert(same(cut, whole.data, whole.length) && same(again, whole.data, whole.length));
	assert(memchr(data, 033, size) || memchr(data, 0235, size) || memmem(data, size, "\302\220", 2) ||
	       same(whole, data, size));
	assert(!memmem(whole.data, whole.length, "\302\220", 2));
	for (size_t at = 0; at < whole.length; at++)
		check_sequence((const char *)whole.data + at);
	free(whole.data);
	free(cut.data);
	free(again.data);
	return 0;
}
