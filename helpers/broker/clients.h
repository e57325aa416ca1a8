/*
 * The guest's connections, one thread each, and the limits on their number and memory. At a limit, a
 * connection that has not finished its request is dropped, so idle and slow ones starve nobody.
 */
#pragma once

#include <stdbool.h>
#include <stddef.h>

#define MAX_CLIENTS 1024
#define MAX_BODY_BYTES ((size_t)64 << 20)
#define MAX_BUFFERED_BYTES ((size_t)80 << 20)

struct client {
	int fd;

	/* The rest belongs to clients.c. */
	enum { CLIENT_FREE, CLIENT_UNFINISHED, CLIENT_SERVED, CLIENT_DROPPED } state;
	unsigned long long serial;
	size_t buffered;
};

/* Takes over the descriptor, or returns NULL when every place is being served. */
struct client *client_add(int fd);
/* Accounts for memory that the client's request is about to take. False if there is no room. */
bool client_buffer(struct client *client, size_t bytes);
/* Call it once the request is whole, so that the client is not dropped. False if it already was. */
bool client_protect(struct client *client);
/* Closes the connection and frees its slot. Call it after freeing the request and replying. */
void client_finish(struct client *client);
