/*
 * Preloaded into virtiofsd. share-filter refuses a setuid or setgid mode, and can do no more;
 * this drops the two bits first, so that unpacking an archive that has them still works.
 */
#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/xattr.h>
#include <unistd.h>

static mode_t without_set_id(mode_t mode)
{
	return mode & ~(mode_t)(S_ISUID | S_ISGID);
}

int fchmod(int fd, mode_t mode)
{
	return (int)syscall(SYS_fchmod, fd, without_set_id(mode));
}

/* Both the C and the Rust virtiofsd name a file through /proc/self/fd, and so pass no flag. */
int fchmodat(int fd, const char *file, mode_t mode, int flag)
{
	(void)flag;
	return (int)syscall(SYS_fchmodat, fd, file, without_set_id(mode));
}

/*
 * Before a chown, the C daemon removes the renamed capability (XATTR_MAP in lib/vm/virtiofs.sh) through an
 * O_PATH descriptor. That always fails, and the chown with it. A chown changes nothing here, so none is owed.
 */
int fremovexattr(int fd, const char *name)
{
	int result = (int)syscall(SYS_fremovexattr, fd, name);

	if (result < 0 && errno == EBADF)
		errno = ENODATA;
	return result;
}
