/*
 * Preloaded into virtiofsd, which acts for a hostile guest. It takes the place of each libc function by which
 * the C or the Rust daemon reaches a file, so that hidden names are refused and changes go in the journal.
 * Another version of the daemon might use other functions, so each start tries it (lib/vm/share-proof.sh).
 */
#undef _FORTIFY_SOURCE
#include <dirent.h>
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <stdarg.h>
#include <stdio.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <sys/xattr.h>
#include <unistd.h>

#include "share-rules/calls.h"

#define CALL(name, ...) calls_make(SYS_##name, (const long[CALL_ARGUMENTS]){__VA_ARGS__})

static struct dirent64 *(*libc_readdir64)(DIR *);

__attribute__((constructor)) static void start(void)
{
	libc_readdir64 = (struct dirent64 * (*)(DIR *)) dlsym(RTLD_NEXT, "readdir64");
	calls_start();
}

long syscall(long number, ...)
{
	long arguments[CALL_ARGUMENTS];
	va_list rest;

	va_start(rest, number);
	for (int i = 0; i < CALL_ARGUMENTS; i++)
		arguments[i] = va_arg(rest, long);
	va_end(rest);
	return calls_make(number, arguments);
}

int openat(int fd, const char *file, int oflag, ...)
{
	va_list rest;

	va_start(rest, oflag);

	mode_t mode = oflag & O_CREAT || (oflag & O_TMPFILE) == O_TMPFILE ? va_arg(rest, mode_t) : 0;

	va_end(rest);
	return (int)CALL(openat, fd, (long)file, oflag, mode);
}

int openat64(int fd, const char *file, int oflag, ...) __attribute__((alias("openat")));

/* What a program that was built with _FORTIFY_SOURCE calls when it passes no mode. */
int checked_openat64(int fd, const char *file, int oflag) __asm__("__openat64_2");

int checked_openat64(int fd, const char *file, int oflag)
{
	return (int)CALL(openat, fd, (long)file, oflag);
}

struct dirent64 *readdir64(DIR *dirp)
{
	struct dirent64 *entry;

	while ((entry = libc_readdir64(dirp)) && calls_omit(dirfd(dirp), entry->d_name))
		continue;
	return entry;
}

ssize_t pread64(int fd, void *buf, size_t nbytes, off64_t offset)
{
	return CALL(pread64, fd, (long)buf, (long)nbytes, offset);
}

ssize_t preadv64(int fd, const struct iovec *iovec, int count, off64_t offset)
{
	return CALL(preadv, fd, (long)iovec, count, offset);
}

ssize_t pwrite64(int fd, const void *buf, size_t n, off64_t offset)
{
	return CALL(pwrite64, fd, (long)buf, (long)n, offset);
}

ssize_t pwritev64(int fd, const struct iovec *iovec, int count, off64_t offset)
{
	return CALL(pwritev, fd, (long)iovec, count, offset);
}

ssize_t pwritev2(int fd, const struct iovec *iodev, int count, off_t offset, int flags)
{
	return CALL(pwritev2, fd, (long)iodev, count, offset, 0, flags);
}

ssize_t copy_file_range(int infd, off64_t *pinoff, int outfd, off64_t *poutoff, size_t length,
                        unsigned int flags)
{
	return CALL(copy_file_range, infd, (long)pinoff, outfd, (long)poutoff, (long)length, flags);
}

int ftruncate(int fd, off_t length)
{
	return (int)CALL(ftruncate, fd, length);
}

int ftruncate64(int fd, off64_t length)
{
	return ftruncate(fd, length);
}

int fallocate64(int fd, int mode, off64_t offset, off64_t len)
{
	return (int)CALL(fallocate, fd, mode, offset, len);
}

int utimensat(int fd, const char *path, const struct timespec times[2], int flags)
{
	return (int)CALL(utimensat, fd, (long)path, (long)times, flags);
}

int futimens(int fd, const struct timespec times[2])
{
	return (int)CALL(utimensat, fd, 0, (long)times);
}

int mkdirat(int fd, const char *path, mode_t mode)
{
	return (int)CALL(mkdirat, fd, (long)path, mode);
}

int mknodat(int fd, const char *path, mode_t mode, dev_t dev)
{
	return (int)CALL(mknodat, fd, (long)path, mode, (long)dev);
}

int mkfifoat(int fd, const char *path, mode_t mode)
{
	return mknodat(fd, path, mode | S_IFIFO, 0);
}

int symlinkat(const char *from, int tofd, const char *to)
{
	return (int)CALL(symlinkat, (long)from, tofd, (long)to);
}

int linkat(int fromfd, const char *from, int tofd, const char *to, int flags)
{
	return (int)CALL(linkat, fromfd, (long)from, tofd, (long)to, flags);
}

int unlinkat(int fd, const char *name, int flag)
{
	return (int)CALL(unlinkat, fd, (long)name, flag);
}

int renameat(int oldfd, const char *old, int newfd, const char *new)
{
	return (int)CALL(renameat2, oldfd, (long)old, newfd, (long)new);
}

/*
 * share-filter refuses a setuid or setgid mode, and can do no more. These drop the two bits first, so that
 * unpacking an archive that has them still works.
 */
static mode_t without_set_id(mode_t mode)
{
	return mode & ~(mode_t)(S_ISUID | S_ISGID);
}

int fchmod(int fd, mode_t mode)
{
	return (int)CALL(fchmod, fd, without_set_id(mode));
}

/* Both daemons name a file through /proc/self/fd, and so pass no flag. */
int fchmodat(int fd, const char *file, mode_t mode, int flag)
{
	(void)flag;
	return (int)CALL(fchmodat, fd, (long)file, without_set_id(mode));
}

int fsetxattr(int fd, const char *name, const void *value, size_t size, int flags)
{
	return (int)CALL(fsetxattr, fd, (long)name, (long)value, (long)size, flags);
}

/*
 * Before each write or chown, a daemon removes the renamed capability (XATTR_MAP in lib/vm/virtiofs.sh),
 * which is hardly ever there. For a chown the C daemon has an O_PATH descriptor, so that would fail, and the
 * chown with it. A chown changes nothing here, so no removal is owed.
 */
int fremovexattr(int fd, const char *name)
{
	if (fgetxattr(fd, name, NULL, 0) >= 0)
		return (int)CALL(fremovexattr, fd, (long)name);
	if (errno == EBADF)
		errno = ENODATA;
	return -1;
}
