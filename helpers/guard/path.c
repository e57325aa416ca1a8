#include "guard/path.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "common/util.h"

const char *path_below(const char *path, const char *folder)
{
	size_t length = strlen(folder);

	if (strncmp(path, folder, length) != 0 || (path[length] && path[length] != '/'))
		return NULL;
	return path + length;
}

char *path_parent(const char *path)
{
	return path_resolve(path, "..");
}

char *path_resolve(const char *folder, const char *target)
{
	char *joined = xasprintf("%s/%s", *target == '/' ? "" : folder, target);
	char *path = xcalloc(strlen(joined) + 2, 1), *end = path;

	for (char *rest = joined; rest;) {
		const char *name = strsep(&rest, "/");

		if (strcmp(name, "..") == 0) {
			while (end > path && *--end != '/')
				continue;
		} else if (*name && strcmp(name, ".") != 0) {
			*end++ = '/';
			end = stpcpy(end, name);
		}
	}
	*end = '\0';
	free(joined);
	return path;
}

bool path_turns_back(const char *target)
{
	bool named = false;

	for (const char *name = target; *name; name += strspn(name, "/")) {
		size_t length = strcspn(name, "/");
		bool dots = length <= 2 && strspn(name, ".") == length;

		if (dots && length == 2 && named)
			return true;
		named |= !dots;
		name += length;
	}
	return false;
}

int open_folder(const char *path, int flags)
{
	const int common = O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC;
	char *copy = xstrdup(path), *rest = copy + (*path == '/');
	int fd = open("/", O_PATH | common);

	while (rest && fd >= 0) {
		const char *name = strsep(&rest, "/");
		int next = openat(fd, *name ? name : ".", (rest ? O_PATH : flags) | common);
		int error = errno;

		close(fd);
		errno = error;
		fd = next;
	}
	free(copy);
	return fd;
}

struct journal_file path_look(const char *path)
{
	char *parent = path_parent(path);
	int fd = open_folder(parent, O_PATH);
	struct journal_file file = journal_look(fd, strrchr(path, '/') + 1);

	if (fd >= 0)
		close(fd);
	free(parent);
	return file;
}
