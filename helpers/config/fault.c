#include "config/fault.h"

#include "config/pool.h"

#include <ctype.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <sys/param.h>

enum { SHOWN_MAX = 80, WORD_MAX = 48 };

struct place fault_place;
const char *fault_message;
static jmp_buf *innermost;

void fault(const char *format, ...)
{
	struct buffer message = {0};
	va_list arguments;
	char cause[1024];

	va_start(arguments, format);
	vsnprintf(cause, sizeof(cause), format, arguments);
	va_end(arguments);
	if (fault_place.file) {
		buffer_add(&message, fault_place.file);
		buffer_add(&message, fault_place.line ? pool_format(":%zu: ", fault_place.line) : ": ");
	}
	if (fault_place.key)
		buffer_add(&message, pool_format("%s: ", fault_place.key));
	buffer_add(&message, cause);
	fault_message = buffer_text(&message);
	fault_again("");
}

void fault_again(const char *addition)
{
	fault_message = pool_format("%s%s", fault_message, addition);
	if (!innermost)
		die("%s", fault_message);
	longjmp(*innermost, 1);
}

bool attempt(void (*work)(void *), void *argument)
{
	jmp_buf here, *outer = innermost;

	innermost = &here;
	fault_place = (struct place){0};
	if (setjmp(here)) {
		innermost = outer;
		return false;
	}
	work(argument);
	innermost = outer;
	return true;
}

const char *shown(const char *text)
{
	size_t length = strnlen(text, SHOWN_MAX);

	while (length > 0 && (text[length] & 0xc0) == 0x80)
		length--;
	return pool_format("'%.*s%s'", (int)length, text, text[length] ? "..." : "");
}

/* Edits between two words, where swapping neighbours is one edit and case is none. */
static size_t distance(const char *a, size_t a_length, const char *b, size_t b_length)
{
	size_t cost[WORD_MAX + 1][WORD_MAX + 1] = {0};

	if (a_length > WORD_MAX || b_length > WORD_MAX)
		return WORD_MAX;
	for (size_t i = 0; i <= a_length; i++) {
		for (size_t j = 0; j <= b_length; j++) {
			if (i == 0 || j == 0) {
				cost[i][j] = i + j;
				continue;
			}
			size_t changed = cost[i - 1][j - 1] + (tolower((unsigned char)a[i - 1]) != b[j - 1]);

			cost[i][j] = MIN(changed, MIN(cost[i - 1][j], cost[i][j - 1]) + 1);
			if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1])
				cost[i][j] = MIN(cost[i][j], cost[i - 2][j - 2] + 1);
		}
	}
	return cost[a_length][b_length];
}

const char *suggestion(const char *word, const char *choices)
{
	size_t word_length = strlen(word), best_distance = MIN(word_length / 4 + 2, 4);
	struct buffer all = {0};
	const char *best = NULL;

	for (const char *next = choices; *next; next += *next == ',') {
		size_t length = strcspn(next, ",");
		size_t edits = distance(word, word_length, next, length);

		if (MIN(length, word_length) >= 3 && strncasecmp(word, next, MIN(length, word_length)) == 0)
			edits = MIN(edits, 1);
		if (edits < best_distance) {
			best_distance = edits;
			best = pool_copy(next, length);
		}
		buffer_add(&all, all.length ? ", " : "");
		buffer_add_bytes(&all, next, length);
		next += length;
	}
	if (best)
		return pool_format("did you mean '%s'?", best);
	return all.length ? pool_format("use one of: %s", buffer_text(&all))
	                  : "there are none to choose from";
}
