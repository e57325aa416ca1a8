/* The %XX escapes of URLs. */
#pragma once

#include <stddef.h>

/* The byte that an escape at the start of the text stands for, or -1 if no escape starts there. */
int percent_escape(const char *text);
/*
 * Decodes in place and returns the new length, which is more than strlen's if there was a %00.
 * A "%" that starts no escape stands for itself.
 */
size_t percent_decode(char *text);
/* Escapes each byte that is not among the plain ones. out needs 3 bytes for each, and 1 for the NUL. */
void percent_encode(char *out, const char *text, const char *plain);
