/* The rules for each system call that the daemon makes for the guest. */
#pragma once

#include <stdbool.h>

#define CALL_ARGUMENTS 6

/* Reads the box's settings, whose paths lib/vm/virtiofs.sh fixes. Until then, every call passes. */
void calls_start(void);
/* As syscall(2), if the rules allow it. */
long calls_make(long number, const long arguments[CALL_ARGUMENTS]);
/* Whether a listing of that folder leaves the name out. */
bool calls_omit(int folder, const char *name);
