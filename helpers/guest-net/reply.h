/* Reads the proxy's reply to CONNECT. The text need not end in NUL. */
#pragma once

#include <stddef.h>

#define REPLY_LIMIT 4096

/* The status code, or 0 if this is not HTTP. */
int reply_status(const char *text, size_t length);

/* The status line and the body, as one line of printable ASCII that is cut to fit. */
void reply_summary(const char *text, size_t length, char *summary, size_t size);
