/*
 * The processes that copy bytes, one for each direction, so that a flood of output never delays a
 * key. Each is confined to its own descriptors, and ends with its parent.
 */
#pragma once

#include <sys/types.h>

#include "terminal/ask.h"

/* The first byte of a message from the keys' pump. The pasted bytes follow PRESS_DROP. */
enum { PRESS_PASTE = 'v', PRESS_YES = 'y', PRESS_DROP = 'd' };

/*
 * Filters until the end of the pipe, or until "finish" is closed and the pipe has been emptied.
 * `ask` may be NULL.
 */
pid_t pump_output(int pipe_fd, int terminal, int finish, struct ask *ask);

/* Copies the keys. It first tells "presses" of those above, and drops them if the answer is a 0 byte. */
pid_t pump_keys(int terminal, int pty, int presses);
