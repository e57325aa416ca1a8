/* Small things for working with descriptors and names. */
#pragma once

#include <errno.h>
#include <fcntl.h>
#include <stdbool.h>
#include <stdint.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <linux/openat2.h>

#define CLOSED_ON_RETURN __attribute__((cleanup(close_if_open)))

static inline void close_if_open(const int *fd)
{
	if (*fd >= 0)
		close(*fd);
}

static inline int error_of(int result)
{
	return result < 0 ? errno : 0;
}

static inline bool is_dots(const char *name)
{
	return strcmp(name, ".") == 0 || strcmp(name, "..") == 0;
}

static inline int open_folder(int base, const char *path, uint64_t resolve)
{
	struct open_how how = {.flags = O_PATH | O_DIRECTORY | O_CLOEXEC, .resolve = resolve};

	return (int)syscall(SYS_openat2, base, path, &how, sizeof(how));
}
