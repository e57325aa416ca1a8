/*
 * The one process that reads the IDEs' lock files, and so their tokens, and that can use the network.
 * It reads no guest's bytes. A session asks it for an IDE, and gets an open WebSocket.
 */
#pragma once

#include <limits.h>

/* Sent with a socket for the answer, which is closed unanswered if there is no IDE that fits better. */
struct ide_wish {
	int fit; /* of the session's present IDE, or 0 */
	int shunned_port;
	char folder[PATH_MAX];
};

struct ide_offer {
	int fit, port;
	char name[64], workspace[PATH_MAX], real_workspace[PATH_MAX];
};

/* How well a workspace suits a folder: the nearest around it is best, then any inside it, then 0. */
int keeper_fit(const char *workspace, const char *folder);

/* Returns when the channel closes, or when the lock folder is no longer the one that it may read. */
void keeper_serve(int channel, const char *lock_folder, const char *share);
