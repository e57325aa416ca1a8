/*
 * The guest's connections, one thread each, and the bounds on their number and memory. At a bound,
 * a connection that has not finished its request makes way, so idle and slow ones starve nobody.
 */
#pragma once

#include <stdbool.h>
#include <stddef.h>

#define MAX_CLIENTS 1024
#define MAX_BODY_BYTES ((size_t)64 << 20)
#define MAX_BUFFERED_BYTES ((size_t)80 << 20)

struct client {
	int fd;

	/* The table's own. */
	enum { CLIENT_FREE, CLIENT_UNFINISHED, CLIENT_SERVED, CLIENT_DROPPED } state;
	unsigned long long serial;
	size_t buffered;
};

/* Takes over the descriptor, or returns NULL when every place is being served. */
struct client *client_add(int fd);
/* Accounts for memory that the client's request is about to take. False if there is no room. */
bool client_buffer(struct client *client, size_t bytes);
/* The request is whole, so the client keeps its place. False if it has been dropped already. */
bool client_protect(struct client *client);
/* The request's memory is free, and the reply is out. */
void client_finish(struct client *client);
