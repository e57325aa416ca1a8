/* The file system that a sandboxed program sees. Failure is fatal. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/types.h>

/* What a path may be used for. Mount flags enforce it; Landlock does too, except for --connect. */
struct use {
	const char *option;
	unsigned long mount_flags;
	uint64_t rights;
};

struct grant {
	const struct use *use;
	const char *host, *inside;
};

/* NULL if the option names none. */
const struct use *use_named(const char *option);

/* Moves to a mount namespace whose read-only root holds these, in this order, and nothing else. */
void root_enter(const struct grant *grants, size_t count);

/* Joins the namespaces of a sandbox that runs. */
void root_join(pid_t pid);
/* For a file under --layers. False if it is open for writing, and so has to stay writable. */
bool root_set_writable(const char *path, bool writable);
