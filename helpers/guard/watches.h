/* inotify watches. One inode has one watch, though hard links and moves can give it many owners. */
#pragma once

#include <stdbool.h>

struct folder;

/* Lives inside its owner, zeroed while it is not set. */
struct watch {
	int descriptor;
	struct folder *folder; /* to scan again when it fires */
	struct watch *next;
};

/* Returns the inotify descriptor, or -1. Without it no watch is ever set. Call before confine(). */
int watches_start(void);
/* Watch the open file or folder. A minor one gets a watch only while plenty are left. */
void watch_set(struct watch *watch, int fd, struct folder *folder, bool minor);
void watch_clear(struct watch *watch);
/* Read the waiting events. False if the kernel dropped some. */
bool watches_read(void (*changed)(struct folder *folder));
