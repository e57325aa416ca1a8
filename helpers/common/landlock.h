/* Landlock. The constants are spelled out, since a distribution's headers lag behind its kernels. */
#pragma once

#include <stdint.h>

enum {
	LANDLOCK_EXECUTE = 1 << 0,
	LANDLOCK_WRITE_FILE = 1 << 1,
	LANDLOCK_READ_FILE = 1 << 2,
	LANDLOCK_READ_FOLDER = 1 << 3,
	LANDLOCK_REMOVE_FILE = 1 << 5,
	LANDLOCK_MAKE_FILE = 1 << 8,
	LANDLOCK_MAKE_SOCKET = 1 << 9,
	LANDLOCK_REFER = 1 << 13,
	LANDLOCK_TRUNCATE = 1 << 14,
	LANDLOCK_DEVICE_IOCTL = 1 << 15,

	LANDLOCK_READING = LANDLOCK_READ_FILE | LANDLOCK_READ_FOLDER,
	LANDLOCK_WRITING = LANDLOCK_WRITE_FILE | LANDLOCK_TRUNCATE,
};

enum { LANDLOCK_BIND_TCP = 1 << 0, LANDLOCK_CONNECT_TCP = 1 << 1 };

struct landlock {
	int fd;
	uint64_t handled;
};

/* 0 where the kernel has none, or has it switched off. */
int landlock_kernel_abi(void);

/*
 * Starts a rule set that refuses everything this ABI (up to 6) can control, except the TCP rights named. UDP,
 * named sockets and changes of mode are left to seccomp and the mounts. Failure is fatal, here and below.
 */
struct landlock landlock_begin(int abi, uint64_t tcp_rights);
/* A path that is missing or closed to the user is skipped. */
void landlock_allow(const struct landlock *rules, const char *path, uint64_t rights);
/* Needs PR_SET_NO_NEW_PRIVS. */
void landlock_enter(const struct landlock *rules);
