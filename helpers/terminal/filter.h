/*
 * Takes the clipboard's escape sequences out of what a guest prints.
 *
 * Terminals disagree on malformed sequences, so the filter does not try to follow their state. It
 * judges each ESC, wherever it stands, and holds it back until the bytes after it show what it
 * begins. A terminal has nothing to draw for those bytes, so no text ever waits.
 */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define FILTER_PENDING_MAX 32
/* The most that one call writes for this much input. */
#define FILTER_ROOM(length) (2 * (length) + FILTER_PENDING_MAX + 2)

/* Starts as all zeros. */
struct filter {
	enum {
		IN_TEXT,
		AFTER_ESCAPE,
		IN_OSC_NUMBER,
		AFTER_OSC_NUMBER,
		IN_DCS_HEAD,
		DROPPING,
		DROPPING_ESCAPE
	} state;
	uint8_t pending[FILTER_PENDING_MAX];
	size_t pending_length;
	unsigned number;
	/* What was written last could be the start of an 8-bit OSC, with this number so far. */
	bool after_c1;
	unsigned c1_number;
	bool after_lead;
	uint8_t *out;
};

/* Both return how many bytes they put in out. */
size_t filter_pass(struct filter *filter, const uint8_t *data, size_t length, uint8_t *out);
size_t filter_finish(struct filter *filter, uint8_t *out);
