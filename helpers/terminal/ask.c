#include "terminal/ask.h"

#include <string.h>

#include "terminal/ascii.h"

#define NOTICE(what)                                                                                         \
	"\0337\033[H\033[0;7m aibox: the box asks to " what ". Ctrl+Y shows it. \033[m\033[K\0338"

static const char START[] = "\033]52;";

static const char *complete(struct ask_scanner *scanner, long long now)
{
	struct ask *ask = scanner->ask;

	scanner->matched = 0;
	/* One with no text would only empty the clipboard. */
	if (scanner->length == 0 || ask->text[scanner->length - 1] == ';')
		return NULL;
	ask->length = scanner->length;
	ask->time = now;
	if (now < scanner->next_notice)
		return NULL;
	scanner->next_notice = now + ASK_NOTICE_GAP_MS;
	return ask->text[0] == 'u' ? NOTICE("open a page") : NOTICE("copy a text");
}

static void look_for_start(struct ask_scanner *scanner, uint8_t byte)
{
	scanner->matched = byte == (uint8_t)START[scanner->matched] ? scanner->matched + 1 : byte == ESC;
	scanner->length = 0;
	scanner->after_escape = false;
}

static void take_text(struct ask_scanner *scanner, uint8_t byte)
{
	bool is_text = IS_LETTER(byte) || IS_DIGIT(byte) || (byte && strchr("+/=;", byte));

	if (scanner->after_escape || (!is_text && byte != ESC)) {
		scanner->matched = scanner->after_escape;
		look_for_start(scanner, byte);
	} else if (byte == ESC) {
		scanner->after_escape = true;
	} else if (scanner->length < ASK_BYTES) {
		scanner->ask->time = 0;
		scanner->ask->text[scanner->length++] = byte;
	}
}

size_t ask_scan(struct ask_scanner *scanner, const uint8_t *data, size_t length, long long now,
                const char **notice)
{
	*notice = NULL;
	for (size_t index = 0; scanner->ask && index < length; index++) {
		if (scanner->matched < strlen(START)) {
			look_for_start(scanner, data[index]);
		} else if (data[index] == (scanner->after_escape ? '\\' : BEL)) {
			*notice = complete(scanner, now);
			return index + 1;
		} else {
			take_text(scanner, data[index]);
		}
	}
	return length;
}
