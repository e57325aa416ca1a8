#include "ide/notice.h"

#include <stdarg.h>
#include <stdatomic.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <time.h>
#include <unistd.h>

#define TEXT_SIZE 400
#define MINUTE_MS 60000

/* A limit on lines, shared by all sessions, so that a guest cannot flood the log. */
static struct allowance {
	atomic_llong since;
	atomic_int lines;
} * allowance;

void notice_open(void)
{
	tzset();
	allowance = mmap(NULL, sizeof(*allowance), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
	if (allowance == MAP_FAILED)
		die_errno("cannot prepare the log");
	allowance->since = now_ms();
}

static void write_line(const char *text)
{
	char line[4 * TEXT_SIZE + 64];
	time_t now = time(NULL);
	size_t length = strftime(line, sizeof(line), "%F %T ide: ", localtime_r(&now, &(struct tm){0}));

	for (const unsigned char *next = (const unsigned char *)text; *next; next++)
		length += (size_t)snprintf(line + length, sizeof(line) - length,
		                           *next < ' ' || *next > '~' ? "\\x%02x" : "%c", *next);
	line[length++] = '\n';
	write_all(STDERR_FILENO, line, length);
}

void notice(const char *format, ...)
{
	static char last[TEXT_SIZE];
	char text[TEXT_SIZE];
	va_list arguments;

	va_start(arguments, format);
	vsnprintf(text, sizeof(text), format, arguments);
	va_end(arguments);
	if (!allowance || strcmp(text, last) == 0)
		return;
	memcpy(last, text, strlen(text) + 1);
	if (now_ms() - allowance->since >= MINUTE_MS) {
		allowance->since = now_ms();
		allowance->lines = 0;
	}
	int written = allowance->lines++;

	if (written < NOTICE_LINES_A_MINUTE)
		write_line(text);
	else if (written == NOTICE_LINES_A_MINUTE)
		write_line("too many lines: the rest of this minute's are left out");
}
