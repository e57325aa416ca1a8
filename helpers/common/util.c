#include "common/util.h"

#include <errno.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <poll.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/random.h>
#include <time.h>
#include <unistd.h>

void die_usage(const char *arguments)
{
	fprintf(stderr, "usage: %s %s\n", program_invocation_short_name, arguments);
	exit(2);
}

static void *checked(void *memory)
{
	if (!memory)
		die("out of memory");
	return memory;
}

void *xcalloc(size_t count, size_t size)
{
	return checked(calloc(count ? count : 1, size));
}

void *xreallocarray(void *memory, size_t count, size_t size)
{
	return checked(reallocarray(memory, count ? count : 1, size));
}

char *xstrdup(const char *text)
{
	return checked(strdup(text));
}

char *xasprintf(const char *format, ...)
{
	va_list arguments;
	char *text;

	va_start(arguments, format);
	int length = vasprintf(&text, format, arguments);
	va_end(arguments);
	return checked(length < 0 ? NULL : text);
}

const char *after_prefix(const char *text, const char *prefix)
{
	return text && strncmp(text, prefix, strlen(prefix)) == 0 ? text + strlen(prefix) : NULL;
}

bool ends_with(const char *text, const char *ending)
{
	size_t length = strlen(text), ending_length = strlen(ending);

	return length >= ending_length && strcmp(text + length - ending_length, ending) == 0;
}

bool made_of(const char *text, const char *characters)
{
	return text && *text && !text[strspn(text, characters)];
}

char *keep_printable(char *text)
{
	for (char *at = text; *at; at++)
		if (*at < ' ' || *at > '~')
			*at = '?';
	return text;
}

bool matches_any(const char *text, const char *const *patterns, int flags)
{
	while (*patterns && fnmatch(*patterns, text, flags) != 0)
		patterns++;
	return *patterns != NULL;
}

int compare_strings(const void *a, const void *b)
{
	return strcmp(*(const char *const *)a, *(const char *const *)b);
}

bool is_secret(const char *text, size_t length, const char *secret)
{
	volatile unsigned char difference = 0;

	if (length != strlen(secret))
		return false;
	for (size_t at = 0; at < length; at++)
		difference |= (unsigned char)(text[at] ^ secret[at]);
	return difference == 0;
}

pid_t fork_dependent(int signal_number)
{
	pid_t parent = getpid(), child = fork();

	if (child == 0 && (prctl(PR_SET_PDEATHSIG, signal_number) < 0 || getppid() != parent))
		_exit(1);
	return child;
}

int close_and_fail(int fd)
{
	int cause = errno;

	close(fd);
	errno = cause;
	return -1;
}

static bool write_whole(int fd, const char *next, size_t length, bool waits)
{
	while (length > 0) {
		ssize_t written = write(fd, next, length);

		if (written >= 0) {
			next += written;
			length -= (size_t)written;
		} else if (errno == EAGAIN && waits) {
			poll(&(struct pollfd){.fd = fd, .events = POLLOUT}, 1, -1);
		} else if (errno != EINTR) {
			return false;
		}
	}
	return true;
}

bool write_all(int fd, const void *data, size_t length)
{
	return write_whole(fd, data, length, false);
}

bool write_waiting(int fd, const void *data, size_t length)
{
	return write_whole(fd, data, length, true);
}

char *read_limited(int fd, size_t limit, size_t *length)
{
	size_t size = 4096;
	char *data = xcalloc(size, 1);

	for (*length = 0; *length <= limit;) {
		if (*length + 1 == size)
			data = xreallocarray(data, size *= 2, 1);
		ssize_t got = read(fd, data + *length, size - *length - 1);

		if (got == 0) {
			data[*length] = '\0';
			return data;
		}
		if (got < 0)
			break;
		*length += (size_t)got;
		errno = EFBIG;
	}
	free(data);
	return NULL;
}

char *read_file(const char *path, size_t limit, size_t *length)
{
	int fd = open(path, O_RDONLY | O_CLOEXEC);

	*length = 0;
	if (fd < 0)
		return NULL;
	char *data = read_limited(fd, limit, length);

	close(fd);
	return data;
}

int memory_file(const void *data, size_t length)
{
	int fd = memfd_create("aibox", MFD_CLOEXEC);

	if (fd >= 0 && (!write_all(fd, data, length) || lseek(fd, 0, SEEK_SET) < 0))
		return close_and_fail(fd);
	return fd;
}

void random_bytes(void *data, size_t length)
{
	if (getrandom(data, length, 0) != (ssize_t)length)
		die_errno("cannot get random bytes");
}

bool same_time(struct timespec a, struct timespec b)
{
	return a.tv_sec == b.tv_sec && a.tv_nsec == b.tv_nsec;
}

long long now_ms(void)
{
	struct timespec now;

	clock_gettime(CLOCK_BOOTTIME, &now);
	return now.tv_sec * 1000LL + now.tv_nsec / 1000000;
}
