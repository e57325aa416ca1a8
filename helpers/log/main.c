/* Appends its input to a log of bounded size, so that a guest cannot fill the host's disk through it. */
#include "common/log.h"
#include "common/util.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

int main(int argc, char **argv)
{
	static char block[65536];
	bool copy = argc == 3 && strcmp(argv[1], "--copy") == 0;

	if (argc != 2 && !copy)
		die_usage("[--copy] LOG");
	for (;;) {
		ssize_t count = read(STDIN_FILENO, block, sizeof(block));

		if (count == 0)
			return 0;
		if (count < 0 && errno != EINTR)
			die_errno("cannot read");
		if (count < 0)
			continue;
		/* On a full disk the text is dropped: the program that is logging must go on. */
		log_append(argv[argc - 1], block, (size_t)count);
		if (copy && !write_all(STDOUT_FILENO, block, (size_t)count))
			die_errno("cannot write");
	}
}
