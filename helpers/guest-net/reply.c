#include "guest-net/reply.h"

#include <string.h>

#include "common/http.h"

int reply_status(const char *text, size_t length)
{
	char copy[REPLY_LIMIT];
	struct http_head head;
	size_t head_length = http_head_length(text, length, 0);

	if (head_length == 0 || head_length > sizeof(copy))
		return 0;
	memcpy(copy, text, head_length);
	return http_parse_response(copy, head_length, &head) ? 0 : head.status;
}

/* Each run of blanks and unprintable bytes becomes one space. */
static size_t append(char *line, size_t used, size_t size, const char *text, size_t length)
{
	for (size_t i = 0; i < length && used + 1 < size; i++) {
		if (text[i] > ' ' && text[i] <= '~')
			line[used++] = text[i];
		else if (used > 0 && line[used - 1] != ' ')
			line[used++] = ' ';
	}
	return used;
}

void reply_summary(const char *text, size_t length, char *summary, size_t size)
{
	const char *line_end = memchr(text, '\r', length);
	size_t head = http_head_length(text, length, 0);
	size_t used = append(summary, 0, size, text, line_end ? (size_t)(line_end - text) : length);

	if (head > 0 && head < length) {
		used = append(summary, used, size, ": ", 2);
		used = append(summary, used, size, text + head, length - head);
	}
	if (used > 0 && summary[used - 1] == ' ')
		used--;
	summary[used] = '\0';
}
