/*
 * One image, offered for a few seconds after Ctrl+V. The link forwards a port of the guest to a
 * socket which exists only that long, and takes one connection. Nothing is ever read from it.
 */
#pragma once

#include <sys/types.h>

#define OFFER_MS 5000

struct offer {
	const char *path; /* NULL for a session that has no paste */
	char **sender;    /* the command that answers, with the connection as its stdout */
	int listener;     /* -1 while nothing is offered */
	ino_t inode;
	long long deadline;
};

void offer_open(struct offer *offer);
/* Call it when the listener is readable or the deadline has passed. */
void offer_settle(struct offer *offer);
void offer_close(struct offer *offer);
