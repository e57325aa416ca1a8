/*
 * The two probes of "aibox doctor" that a shell cannot make.
 *
 *   landlock GRANTED WITHHELD  confines itself as a helper does, with a right to the first file alone.
 *                              Prints the kernel's Landlock ABI, and "opened" or "refused" for each file
 *   hold SOCKET                keeps a connection open, and silent, until its input ends
 */
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "common/confine.h"
#include "common/unix_socket.h"
#include "common/util.h"

static const char *try_to_open(const char *path)
{
	int fd = open(path, O_RDONLY | O_CLOEXEC);

	if (fd < 0 && errno != EACCES)
		die_errno("cannot open %s", path);
	if (fd < 0)
		return "refused";
	close(fd);
	return "opened";
}

static void try_landlock(const char *granted, const char *withheld)
{
	int abi = confine_landlock_abi();

	if (abi > 0)
		confine(&(struct confinement){.read_paths = (const char *[]){granted, NULL}});
	printf("%d %s %s\n", abi, try_to_open(granted), try_to_open(withheld));
}

static void hold(const char *path)
{
	char byte;

	if (unix_connect(path, SOCK_STREAM) < 0)
		die_errno("cannot connect to %s", path);
	while (read(STDIN_FILENO, &byte, 1) > 0)
		continue;
}

int main(int count, char **words)
{
	if (count == 4 && strcmp(words[1], "landlock") == 0)
		try_landlock(words[2], words[3]);
	else if (count == 3 && strcmp(words[1], "hold") == 0)
		hold(words[2]);
	else
		die_usage("landlock GRANTED WITHHELD | hold SOCKET");
	return 0;
}
