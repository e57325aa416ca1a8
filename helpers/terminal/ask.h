/*
 * Finds what a guest asks of the user's desktop in its output: OSC 52, with a text to copy or, under the
 * made-up target "u", a URL to open. The filter drops the sequence. The newest one is kept here, unread,
 * until the user presses Ctrl+Y to be shown it.
 */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* A little more than 1 MiB takes in base64, so that a longer text is seen to be too long. */
#define ASK_BYTES (1024 * 1024 * 4 / 3 + 64)
#define ASK_NOTICE_GAP_MS 2000
#define ASK_LIFE_MS 120000

/* "TARGET;BASE64". The output's pump writes it, in memory that it shares with the relay. */
struct ask {
	long long time; /* 0 while there is none */
	size_t length;
	uint8_t text[ASK_BYTES];
};

/* Starts as all zeros, but for `ask`. */
struct ask_scanner {
	struct ask *ask;
	size_t matched, length;
	bool after_escape;
	long long next_notice;
};

/*
 * Scans up to the end of the first ask, and returns how many bytes that took. `notice` is then a line to
 * show the user, or NULL.
 */
size_t ask_scan(struct ask_scanner *scanner, const uint8_t *data, size_t length, long long now,
                const char **notice);
