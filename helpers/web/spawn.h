#pragma once

#include <stddef.h>
#include <sys/types.h>

enum spawn_place { SPAWN_HERE, SPAWN_NEW_GROUP, SPAWN_NEW_SESSION };

#define SPAWN_NULL (-1)

/*
 * Runs argv with default signal handling. fds[N] becomes its descriptor N (SPAWN_NULL: /dev/null), and
 * it inherits no other. Returns the pid, or -1 with errno set.
 */
pid_t spawn(char *const *argv, char *const *environment, const int *fds, int count, enum spawn_place place);
