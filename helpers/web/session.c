#include "web/session.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#include "common/util.h"

static void random_hex(char *text, size_t size)
{
	unsigned char bytes[SECRET_LENGTH / 2];

	random_bytes(bytes, sizeof(bytes));
	for (size_t index = 0; index < size / 2; index++)
		snprintf(text + 2 * index, 3, "%02x", bytes[index]);
}

void session_start(struct session *session, unsigned port, const char *root)
{
	*session = (struct session){.size = sizeof(*session), .port = port};
	random_hex(session->token, sizeof(session->token));
	random_hex(session->code, sizeof(session->code));
	random_hex(session->assets, sizeof(session->assets));
	snprintf(session->root, sizeof(session->root), "%s", root);
}

int session_publish(const struct session *session)
{
	int fd = memfd_create("aibox-web", MFD_CLOEXEC);
	bool written = fd >= 0 && write_all(fd, session, sizeof(*session));

	for (char **entry = environ; written && *entry; entry++)
		written = write_all(fd, *entry, strlen(*entry) + 1);
	if (!written)
		die_errno("cannot keep the console's settings");
	return fd;
}

bool session_join(struct session *session)
{
	struct stat file;

	if (fstat(SESSION_FD, &file) < 0 || (size_t)file.st_size < sizeof(*session))
		return false;
	char *start = mmap(NULL, (size_t)file.st_size, PROT_READ, MAP_PRIVATE, SESSION_FD, 0);

	close(SESSION_FD);
	if (start == MAP_FAILED)
		return false;
	memcpy(session, start, sizeof(*session));
	if (session->size != sizeof(*session))
		return false;
	clearenv();
	for (char *entry = start + sizeof(*session); entry < start + file.st_size; entry += strlen(entry) + 1)
		putenv(entry);
	return chdir(session->folder) == 0;
}

int lock_shared(const char *path)
{
	int fd = open(path, O_RDONLY | O_CLOEXEC);

	if (fd >= 0 && flock(fd, LOCK_SH) < 0) {
		close(fd);
		return -1;
	}
	return fd;
}

bool is_locked(const char *path)
{
	int fd = open(path, O_RDONLY | O_CLOEXEC);

	if (fd < 0)
		return false;
	bool locked = flock(fd, LOCK_EX | LOCK_NB) < 0;

	close(fd);
	return locked;
}

bool touch(const char *path)
{
	int fd = open(path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0600);

	return fd >= 0 && close(fd) == 0;
}

bool is_younger_than(const char *path, int seconds)
{
	struct stat file;

	return stat(path, &file) == 0 && llabs(time(NULL) - file.st_mtime) < seconds;
}
