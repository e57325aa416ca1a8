#include "common/log.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "common/util.h"

/* A writer starts over only when the log was rotated under it. */
#define ATTEMPT_LIMIT 16

enum outcome { WRITTEN, FAILED, ROTATED };

static enum outcome rotate(const char *path)
{
	char *older = xasprintf("%s.1", path);
	int result = rename(path, older);

	free(older);
	return result < 0 ? FAILED : ROTATED;
}

static enum outcome append_locked(int fd, const char *path, const char *record, size_t length)
{
	struct stat opened, named;

	if (TEMP_FAILURE_RETRY(flock(fd, LOCK_EX)) < 0 || fstat(fd, &opened) < 0)
		return FAILED;
	if (stat(path, &named) < 0 || named.st_ino != opened.st_ino)
		return ROTATED;
	if ((size_t)opened.st_size + length > LOG_FILE_LIMIT)
		return rotate(path);
	if (write_all(fd, record, length))
		return WRITTEN;
	/* On a full disk, half a record would spoil the next one too. */
	int cause = errno;

	if (ftruncate(fd, opened.st_size) == 0)
		errno = cause;
	return FAILED;
}

bool log_append(const char *path, const char *record, size_t length)
{
	enum outcome outcome = ROTATED;

	if (length > LOG_FILE_LIMIT) {
		errno = EFBIG;
		return false;
	}
	for (int attempt = 0; outcome == ROTATED && attempt < ATTEMPT_LIMIT; attempt++) {
		/* A lock belongs to an open file, so each writer opens its own. */
		int fd = open(path, O_WRONLY | O_APPEND | O_CREAT | O_CLOEXEC | O_NOFOLLOW, 0600);

		if (fd < 0)
			return false;
		outcome = append_locked(fd, path, record, length);
		close(fd);
	}
	return outcome == WRITTEN;
}
