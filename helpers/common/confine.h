/*
 * A helper gives up its rights before it reads its first untrusted byte. Link with libseccomp.
 *
 * Afterwards it has no capabilities, and cannot start a program, open a Unix socket, signal or
 * trace a process, make a link or a namespace, or change a file's mode. It keeps its open
 * descriptors, and may fork, start threads and make stream socket pairs. A refused call fails with
 * EPERM or EACCES, since libraries probe for calls that they can do without.
 */
#pragma once

#include <stdbool.h>

/*
 * Lists end with NULL and may be NULL. Landlock ties a right to an inode, so for a file that gets replaced by
 * a rename, name its folder. With no path and no system_files, seccomp refuses every open, even on a kernel
 * without Landlock. Otherwise stat, readlink and inotify work on every path, since Landlock guards only
 * contents.
 */
struct confinement {
	const char *const *read_paths;  /* files or folders; a missing one is skipped */
	const char *const *write_paths; /* the same, to also write, create, rename and remove files */
	bool network;                   /* TCP, UDP and the list of the host's addresses */
	/*
	 * Read what getaddrinfo and TLS libraries need: /etc and the system's libraries. Look-ups skip
	 * nscd and nss-resolve, which need a Unix socket, and go on to the server in resolv.conf.
	 */
	bool system_files;
};

/* Call it while there is one thread. Failure is fatal; a kernel without Landlock gets a warning. */
void confine(const struct confinement *confinement);

/* The kernel's Landlock ABI, 0 for none. AIBOX_TEST_LANDLOCK_ABI lowers it, for tests. */
int confine_landlock_abi(void);

/* The steps of confine(). */
void confine_paths(const struct confinement *confinement);
void confine_drop_capabilities(void);
void confine_calls(bool files, bool network);
