/* What every server and client does with a stream socket. Unix addresses are in unix_socket.h. */
#pragma once

#include <netinet/in.h>
#include <poll.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/socket.h>

/* A non-blocking TCP listener, or -1 with errno set. */
int tcp_listen(struct in_addr address, uint16_t port);
/* A connection to 127.0.0.1 whose sends and receives wait this long at most (0: for ever), or -1. */
int tcp_connect_loopback(uint16_t port, int seconds);

/*
 * The next connection, or -1. The flags are accept4's. When descriptors or memory have run out, the
 * listener stays readable, so this pauses to keep the caller's loop from spinning.
 */
int socket_accept(int listener, int flags);
/*
 * One turn of a server's loop: waits for a connection and accepts it. Returns -1 instead at the
 * timeout (negative: none), or when `other`, which may be NULL, has an event to handle first.
 */
int socket_await_client(int listener, struct pollfd *other, int timeout_ms);

/* Switches an option on, such as TCP_NODELAY. */
bool socket_enable(int fd, int level, int option);
/* The option is SO_SNDTIMEO or SO_RCVTIMEO. */
void socket_set_timeout(int fd, int option, int seconds);
/* False unless exactly this many bytes arrive. */
bool socket_receive_all(int fd, void *data, size_t length);
/* Makes the coming close() a reset, so that the peer sees an error and not an orderly end. */
void socket_abort(int fd);
/*
 * Call it between a last answer and close(). Closing with input unread resets the connection, and the
 * peer could lose that answer, so this stops sending and discards input for up to 2 s.
 */
void socket_linger(int fd);
