/*
 * What one run of the console shares with its CGIs. It travels in an inherited memory file, so the
 * token and the user's environment are in no file, and no request header can add to either.
 */
#pragma once

#include <limits.h>
#include <stdbool.h>
#include <stddef.h>

#define SESSION_FD 3
#define SECRET_LENGTH 64

/* In the session's folder. */
#define FILE_TABS "tabs"       /* each tab's stream holds a shared lock on it */
#define FILE_LOADING "loading" /* a page was served, and has not opened its stream yet */
#define FILE_VISITED "visited" /* a tab has opened its stream at least once */
#define FILE_CODE "code"       /* the one-time code is still unused */
#define FOLDER_JOBS "jobs"     /* each running job holds a shared lock on it */

struct session {
	size_t size; /* of this structure, which an update of aibox may change under a running server */
	unsigned port;
	char token[SECRET_LENGTH + 1];
	char code[SECRET_LENGTH + 1];
	char assets[17]; /* the URL folder of the static files: new at each start, so no cache is stale */
	char root[PATH_MAX];
	char folder[PATH_MAX];
};

void session_start(struct session *session, unsigned port, const char *root);
/* Returns the descriptor that CGIs expect at SESSION_FD. */
int session_publish(const struct session *session);
/* Reads SESSION_FD and closes it, replaces the environment with the user's, and enters the folder. */
bool session_join(struct session *session);

/* Takes a shared lock that lasts as long as the descriptor; -1 on failure. */
int lock_shared(const char *path);
bool is_locked(const char *path);
bool touch(const char *path);
bool is_younger_than(const char *path, int seconds);
