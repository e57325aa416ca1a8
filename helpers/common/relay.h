/* Carries bytes both ways between two sockets, unread. The process must ignore SIGPIPE. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

struct two_way {
	int client, server;
	/* When the server stops reading, go on passing what it sends: an early answer may be on its way. */
	bool awaits_answer;
	/* Asked before each wait and each write, so that no byte passes after a "no". May be NULL. */
	bool (*may_go_on)(const struct two_way *relay);
	void *context;

	/* Kept up to date while it runs. */
	uint64_t sent, received; /* by the client */
	bool client_done;        /* it will send no more */
};

/*
 * Makes both sockets non-blocking, and runs until both directions have ended. A half-close is passed
 * on. False if a socket broke or may_go_on said no. The caller closes the sockets.
 */
bool relay_both_ways(struct two_way *relay);
