#pragma once

#include <stddef.h>

/*
 * Blocks these signals and SIGCHLD, and returns a signalfd for them that never waits. Children
 * inherit the mask. Failure is fatal.
 */
int signals_watch(const int *numbers, size_t count);
