/* A share with links of every sort, in the current folder. The guest knows it as /work. */
#pragma once

#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "ide/share.h"

static char top[PATH_MAX / 2];

/* A path in that folder, valid until the next call. */
static inline const char *at(const char *rest)
{
	static char path[PATH_MAX];

	snprintf(path, sizeof(path), "%s/%s", top, rest);
	return path;
}

static inline struct share make_share(void)
{
	static char host[PATH_MAX];

	if (!getcwd(top, sizeof(top)) || mkdir("share", 0700) || mkdir("share/src", 0700) ||
	    mkdir("share-other", 0700) || close(creat("private", 0600)) ||
	    close(creat("share/src/a.c", 0600)) || mkfifo("share/fifo", 0600) || symlink("share", "door") ||
	    symlink("src/a.c", "share/near") || symlink("../src/./a.c", "share/src/up") ||
	    symlink(at("share/src"), "share/absolute") || symlink("../private", "share/out") ||
	    symlink(top, "share/top") || symlink("../nothing", "share/dangling") ||
	    symlink("../share/src", "share/out-and-in") ||
	    symlink("nothing/../out", "share/through-nothing") || symlink("loop", "share/loop") ||
	    symlink("a\\b", "share/odd") || symlink("../private", "share/x%20y"))
		abort();
	snprintf(host, sizeof(host), "%s", at("share"));
	return (struct share){.host = host, .guest = "/work"};
}
