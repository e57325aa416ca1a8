/* Operations on connected TCP sockets. */
#pragma once

#include <stddef.h>

/* Limits each blocking send and receive. */
void stream_set_timeout(int fd, int seconds);

/* Makes the coming close() a reset, so that the peer sees an error and not an orderly end. */
void stream_abort(int fd);

/* Sends last words and discards what the peer says, since closing on unread data would lose them. */
void stream_finish_with(int fd, const void *data, size_t length);

/* Copies both ways, for as long as it takes, until both have ended. A failure aborts both sockets. */
void stream_join(int one, int other);
