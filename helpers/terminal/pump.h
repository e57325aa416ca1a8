/*
 * The processes that copy bytes, one for each direction, so that a flood of output never delays a
 * key. Each is confined to its own descriptors, and ends with its parent.
 */
#pragma once

#include <sys/types.h>

/* Filters until the end of the pipe, or until "finish" is closed and the pipe has been emptied. */
pid_t pump_output(int pipe_fd, int terminal, int finish);

/* Copies every byte. Before a Ctrl+V it sends a byte on "presses", and waits for one in return. */
pid_t pump_keys(int terminal, int pty, int presses);
