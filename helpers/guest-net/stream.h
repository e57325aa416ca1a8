/* Operations on connected TCP sockets. */
#pragma once

#include <stddef.h>

/* Limits each blocking send and receive. */
void stream_set_timeout(int fd, int seconds);

/* Sends last words and discards what the peer says, since closing on unread data would lose them. */
void stream_finish_with(int fd, const void *data, size_t length);

/* Copies both ways, for as long as it takes, until both have ended. A failure aborts both sockets. */
void stream_join(int one, int other);
