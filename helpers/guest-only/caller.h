/* Looks into the process whose system call is waiting. */
#pragma once

#include <limits.h>
#include <stdint.h>
#include <sys/types.h>

#include "guest-only/settings.h"

struct caller {
	pid_t thread;
	uid_t user;
	gid_t group;
	mode_t umask;
};

/* A name in a folder of the share. */
struct place {
	int parent;             /* as the caller sees it, which may be read-only; -1 until it is found */
	const char *name;       /* these two point into `whole` */
	const char *path;       /* within the share */
	size_t folder_length;   /* of the guest-only folder that the path names or lies in, or 0 */
	bool parent_is_missing; /* and its path has a guest-only name in it */
	char whole[PATH_MAX];
};

/* Follows a folder descriptor and a path from a system call. False unless they lead into the share. */
bool caller_find(const struct caller *caller, const struct settings *settings, int base, uint64_t address,
                 struct place *place);

/* Fills in the user, group and umask. */
bool caller_identify(struct caller *caller);

/* Gives this thread the caller's rights to files, until act_as_root. */
void act_as(const struct caller *caller);
void act_as_root(void);
