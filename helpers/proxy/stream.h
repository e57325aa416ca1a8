/* Moving bytes between a connection's sockets, which are non-blocking. */
#pragma once

#include "common/http.h"
#include "proxy/connection.h"

/* The caller frees it. On the heap, since stack-clash probes would touch all of its 64 KiB. */
struct http_reader *stream_new_reader(int fd);
/* Waits as long as the peer needs. */
bool stream_send_text(int fd, const char *text);
/* Send on what the reader holds, and count it. */
bool stream_flush(struct http_reader *reader, int fd, uint64_t *count);
/* Wait until the server has something to say. False when the guest has gone. */
bool stream_await_server(struct connection *connection);
/* Carry both directions, each to its own end. */
void stream_relay(struct connection *connection);
