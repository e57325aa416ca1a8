/* Where a descriptor of the daemon leads. lib/vm/virtiofs.sh builds the tree that the daemon serves. */
#pragma once

#include <limits.h>
#include <stdbool.h>

/* What the kernel adds to the path of a file that has lost that name. */
#define DELETED " (deleted)"

enum whereabouts {
	OUTSIDE_MOUNTS, /* aibox's own files for the guest, and the folders above the mounts */
	IN_MOUNT,
	UNKNOWN, /* the kernel gives no path: it is nested too deep, or was moved out of its mount */
};

struct place {
	enum whereabouts whereabouts;
	char path[2 * PATH_MAX + NAME_MAX + 2]; /* on the host */
	const char *below;                      /* the part of that below the mount's root */
};

/* Call it before the daemon changes its root. The file has the box's mounts, as mounts_save writes them. */
void export_start(const char *mounts_file);
/* The place of the name in that folder. An empty name stands for the descriptor itself. */
void export_locate(struct place *place, int fd, const char *name);
/* Where the path ends with DELETED, or NULL. */
char *export_deleted_ending(struct place *place);
/* Both daemons reopen a file as N in /proc/self/fd. Returns N, or -1 for any other name or folder. */
int export_reopened(int folder, const char *name);
