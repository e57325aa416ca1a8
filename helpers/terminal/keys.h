/*
 * Finds a press of Ctrl+V or Ctrl+Y in what a terminal sends.
 *
 * The same bytes can be in pasted text, or in a reply that a guest asked the terminal for. A guest
 * also decides whether pastes are bracketed, so a key counts only when it arrives with no text.
 */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* The rest of a paste that was not bracketed follows within this time. */
#define KEYS_BURST_MS 50
/* Silence this long resets the parser, or Alt+], which looks like a reply's start, would stick. */
#define KEYS_SILENCE_MS 2000
#define KEYS_DROP_BYTES 8192

/* KEY_NONE is what a terminal sends unasked, such as a move of the mouse or the release of a key. */
enum key { KEY_NONE, KEY_OTHER, KEY_PASTE, KEY_YES };

/* Starts as all zeros. */
struct keys {
	enum { BETWEEN_KEYS, IN_ESCAPE, IN_CSI } state;
	bool in_paste, in_reply;
	char parameters[48];
	size_t parameters_length;
	long long last_read, burst_until;
	/* Of the current read. */
	size_t text_bytes;
	enum key pressed;
};

/* Takes the bytes of one read, made at this time in milliseconds. */
enum key keys_take(struct keys *keys, const uint8_t *data, size_t length, long long now);
/* Whether one read looks like the path that a terminal pastes for a dropped file. */
bool keys_may_be_drop(const uint8_t *data, size_t length);
