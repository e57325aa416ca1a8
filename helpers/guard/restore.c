#include "guard/restore.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "common/util.h"
#include "guard/baseline.h"
#include "guard/path.h"

#define SAVE_LIMIT ((size_t)256 * 1024 * 1024)
#define PARTIAL_NAME ".aibox-restore.partial"
#define FOLDER_FLAGS (O_PATH | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC)

/* Makes the folders that are missing, and leaves the file's own name in *rest. */
static int open_parent(const char *root, char **rest)
{
	int fd = open_folder(root, O_PATH);

	while (fd >= 0 && strchr(*rest, '/')) {
		const char *name = strsep(rest, "/");

		mkdirat(fd, name, 0755);
		int next = openat(fd, name, FOLDER_FLAGS);

		if (next < 0 && (errno == ENOTDIR || errno == ELOOP))
			die("a folder above it is now a link or a file; restore or remove that first");
		close(fd);
		fd = next;
	}
	if (fd < 0)
		die_errno("cannot open its folder");
	return fd;
}

static void save_file(int folder, const char *name, const char *saved)
{
	int fd = openat(folder, name, O_PATH | O_NOFOLLOW | O_CLOEXEC);
	struct stat status;
	size_t length;

	if (fd < 0 || fstat(fd, &status) < 0 || !S_ISREG(status.st_mode))
		die("it is being changed; try again");
	/* /proc reopens the inode just checked. A guest's mode 000 must not block the restore. */
	char *path = xasprintf("/proc/self/fd/%d", fd);

	if (!(status.st_mode & S_IRUSR) && status.st_nlink == 1)
		chmod(path, S_IRUSR);
	int content = open(path, O_RDONLY | O_CLOEXEC);
	char *data = content < 0 ? NULL : read_limited(content, SAVE_LIMIT, &length);

	if (!data)
		die_errno("cannot save a copy of it");
	store_write(saved, data, length, true);
	free(data);
	free(path);
	close(content);
	close(fd);
}

/* A link is saved as a file that holds its target, so that nothing on the host follows it. */
static void save(int folder, const char *name, const char *saved)
{
	char target[PATH_MAX];
	struct stat status;
	ssize_t length;

	if (fstatat(folder, name, &status, AT_SYMLINK_NOFOLLOW) < 0) {
		if (errno != ENOENT)
			die_errno("cannot look at it");
	} else if (S_ISDIR(status.st_mode)) {
		die("it is a folder now; move that away first");
	} else if (S_ISREG(status.st_mode)) {
		save_file(folder, name, saved);
	} else if ((length = readlinkat(folder, name, target, sizeof(target))) >= 0) {
		store_write(saved, target, (size_t)length, true);
	}
}

static bool write_partial(int folder, mode_t mode, const char *data, size_t length)
{
	if (S_ISLNK(mode))
		return symlinkat(data, folder, PARTIAL_NAME) == 0;
	int fd = openat(folder, PARTIAL_NAME, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);

	return fd >= 0 && write_all(fd, data, length) && fchmod(fd, mode & 0777) == 0 && fsync(fd) == 0 &&
	       close(fd) == 0;
}

/* By a rename, so that a file that is hard-linked from elsewhere is not written to. */
static void put_back(int folder, const char *name, mode_t mode, const char *data, size_t length)
{
	unlinkat(folder, PARTIAL_NAME, 0);
	if (write_partial(folder, mode, data, length) && renameat(folder, PARTIAL_NAME, folder, name) == 0)
		return;
	int error = errno;

	unlinkat(folder, PARTIAL_NAME, 0);
	die("cannot write it: %s", strerror(error));
}

void restore(const char *path, const char *saved)
{
	static struct settings settings;
	static struct baseline baseline;
	size_t length = 0;

	settings_load(&settings);
	baseline_load(&baseline);
	const char *root = words_holding(&settings.roots, path);
	const struct state *accepted = states_find(&baseline.states, path);

	if (!root || !*path_below(path, root) || path_turns_back(path))
		die("it is not in a writable mount");
	char *data = accepted && *accepted->content.hex ? object_get(&accepted->content, &length) : NULL;

	if (accepted && !data)
		die("there is no copy of the accepted version");
	char *names = xstrdup(path_below(path, root) + 1), *name = names;

	umask(022);
	int folder = open_parent(root, &name);

	save(folder, name, saved);
	if (accepted)
		put_back(folder, name, accepted->mode, data, length);
	else if (unlinkat(folder, name, 0) < 0 && errno != ENOENT)
		die_errno("cannot remove it");
	free(names);
	free(data);
}
