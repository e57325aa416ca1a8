/* Refusing bad input, with a message that says where it is. */
#pragma once

#include "common/util.h"

struct place {
	const char *file; /* NULL for the command line and the defaults */
	size_t line;      /* 0 for the file as a whole */
	const char *key;
};

/* What is being read at this moment. */
extern struct place fault_place;
/* The last fault, as "FILE:LINE: KEY: CAUSE". */
extern const char *fault_message;

/* Sets fault_message and jumps out of the innermost attempt(). Outside any, it is fatal. */
_Noreturn void fault(const char *format, ...) PRINTF_LIKE(1, 2);
/* Pass on the fault that ended an attempt, with more text after it. */
_Noreturn void fault_again(const char *addition);
/* Run the work, and return false if it met a fault. */
bool attempt(void (*work)(void *), void *argument);

/* The text in quotes, cut short if it is long. */
const char *shown(const char *text);
/* "did you mean 'X'?" if one of the comma-separated choices is close, or else the list of them. */
const char *suggestion(const char *word, const char *choices);
