/*
 * Exits 0 if some process holds a lock on any part of the file, as QEMU does on each disk that it
 * has open. flock(1) cannot see locks of that kind. No byte of the file is read.
 */
#include "common/util.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>

int main(int argc, char **argv)
{
	struct flock lock = {.l_type = F_WRLCK, .l_whence = SEEK_SET};

	if (argc != 2)
		die_usage("FILE");

	int file = open(argv[1], O_RDONLY);

	if (file < 0 && errno == ENOENT)
		return EXIT_FAILURE;
	if (file < 0 || fcntl(file, F_OFD_GETLK, &lock) < 0)
		die_errno("cannot see whether %s is in use", argv[1]);
	return lock.l_type == F_UNLCK ? EXIT_FAILURE : EXIT_SUCCESS;
}
