#include "terminal/keys.h"

#include <string.h>

#include "common/util.h"
#include "terminal/ascii.h"

#define FIELDS 3
#define PARTS 3
#define VALUE_LIMIT 0x110000

enum { CONTROL = 4, CAPS_LOCK = 64, NUM_LOCK = 128 };
enum { XTERM_OTHER_KEY = 27, PASTE_START = 200, PASTE_END = 201 };
enum { KITTY_PRESS = 1 };

/* Fields are separated by ";" and their parts by ":". What is left out is 0. */
static bool read_parameters(const struct keys *keys, unsigned values[FIELDS][PARTS])
{
	size_t field = 0, part = 0;

	for (size_t index = 0; index < keys->parameters_length; index++) {
		char byte = keys->parameters[index];

		if (byte == ';' && field + 1 < FIELDS) {
			field++;
			part = 0;
		} else if (byte == ':' && part + 1 < PARTS) {
			part++;
		} else if (IS_DIGIT(byte) && values[field][part] < VALUE_LIMIT) {
			values[field][part] = values[field][part] * 10 + (unsigned)(byte - '0');
		} else {
			return false;
		}
	}
	return keys->parameters_length < sizeof(keys->parameters);
}

static enum key key_of(unsigned code, unsigned modifiers)
{
	bool with_control = ((modifiers - 1) & ~(unsigned)(CAPS_LOCK | NUM_LOCK)) == CONTROL;

	if (with_control && (code == 'v' || code == 'V'))
		return KEY_PASTE;
	if (with_control && (code == 'y' || code == 'Y'))
		return KEY_YES;
	/* kitty reports a modifier as a key too, with a number that is no character's. */
	return code > 0 && code < DEL ? KEY_OTHER : KEY_NONE;
}

static void press(struct keys *keys, enum key key)
{
	if (!keys->in_paste && !keys->in_reply && key > keys->pressed)
		keys->pressed = key;
}

static void end_csi(struct keys *keys, uint8_t final)
{
	unsigned values[FIELDS][PARTS] = {{0}};

	if (!read_parameters(keys, values))
		return;
	unsigned first = values[0][0], modifiers = values[1][0], event = values[1][1];
	/* On a layout with another script, kitty adds the Latin key in that place. */
	unsigned key = first > DEL ? values[0][2] : first;

	if (final == '~' && (first == PASTE_START || first == PASTE_END)) {
		keys->in_paste = first == PASTE_START;
		keys->in_reply = false;
		/* Counted as text, so a Ctrl+V after an end mark forged inside a paste is ignored. */
		keys->text_bytes += keys->parameters_length;
	} else if (final == '~' && first == XTERM_OTHER_KEY) {
		press(keys, key_of(values[2][0], modifiers));
	} else if (final == 'u' && event <= KITTY_PRESS) {
		press(keys, key_of(key, modifiers));
	}
}

static void in_csi(struct keys *keys, uint8_t byte)
{
	if (byte >= ' ' && byte < '@') {
		if (keys->parameters_length < sizeof(keys->parameters))
			keys->parameters[keys->parameters_length++] = (char)byte;
		return;
	}
	keys->state = BETWEEN_KEYS;
	if (byte >= '@' && byte < DEL)
		end_csi(keys, byte);
	else
		keys->text_bytes++;
}

static void in_escape(struct keys *keys, uint8_t byte)
{
	keys->state = BETWEEN_KEYS;
	if (byte == '[') {
		keys->state = IN_CSI;
		keys->parameters_length = 0;
		return;
	}
	keys->text_bytes++;
	if (byte == '\\')
		keys->in_reply = false;
	else if (byte && strchr("]P_^X", byte))
		keys->in_reply = true;
}

static void take(struct keys *keys, uint8_t byte)
{
	if (byte == ESC) {
		keys->state = IN_ESCAPE;
	} else if (keys->state == IN_ESCAPE) {
		in_escape(keys, byte);
	} else if (keys->state == IN_CSI) {
		in_csi(keys, byte);
	} else if (byte == CTRL_V || byte == CTRL_Y) {
		press(keys, byte == CTRL_V ? KEY_PASTE : KEY_YES);
	} else {
		keys->text_bytes++;
		keys->in_reply &= byte != BEL;
	}
}

enum key keys_take(struct keys *keys, const uint8_t *data, size_t length, long long now)
{
	if (now - keys->last_read >= KEYS_SILENCE_MS)
		*keys = (struct keys){0};
	/* Escape in one read and Ctrl+V in the next are two keys. Alt+Ctrl+V comes in one read. */
	if (keys->state == IN_ESCAPE && length > 0 && (data[0] == CTRL_V || data[0] == CTRL_Y))
		keys->state = BETWEEN_KEYS;
	keys->last_read = now;
	keys->text_bytes = 0;
	keys->pressed = KEY_NONE;
	for (size_t index = 0; index < length; index++)
		take(keys, data[index]);
	if (keys->text_bytes > 1)
		keys->burst_until = now + KEYS_BURST_MS;
	if (keys->text_bytes > 0 || (length == 1 && data[0] == ESC))
		return KEY_OTHER;
	return now >= keys->burst_until ? keys->pressed : KEY_NONE;
}

bool keys_may_be_drop(const uint8_t *data, size_t length)
{
	static const char *const paths[] = {"/?*", "['\"]/?*", "file:///?*", NULL};
	char text[KEYS_DROP_BYTES + 1] = "";

	if (length > KEYS_DROP_BYTES)
		return false;
	memcpy(text, data, length);
	const char *pasted = after_prefix(text, "\033[200~");

	/* A path has a second slash, which "/help" from a quick typist lacks. */
	return matches_any(pasted ? pasted : text, paths, 0) && strchr(text, '/') != strrchr(text, '/') &&
	       (!pasted || strstr(pasted, "\033[201~"));
}
