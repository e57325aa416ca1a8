#include "guest-only/store.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <sys/mount.h>
#include <sys/stat.h>
#include <sys/xattr.h>
#include <unistd.h>

#include "common/process.h"
#include "common/util.h"
#include "guest-only/files.h"

#define REMOVED_MARK "trusted.aibox.removed"

/* Returned by value, so that it needs no freeing. The kernel refuses a text longer than PATH_MAX. */
struct path {
	char text[2 * PATH_MAX];
};

static const char *share, *store;
static dev_t store_device;

static struct path joined(const char *folder, const char *path)
{
	struct path whole;

	snprintf(whole.text, sizeof(whole.text), "%s/%s", folder, path);
	return whole;
}

#define SHARED(path) (joined(share, path).text)
#define STORED(path) (joined(store, path).text)

static int make_parents(const char *path)
{
	struct path whole = joined(store, path);

	for (char *slash = whole.text; (slash = strchr(slash + 1, '/')); *slash = '/') {
		*slash = '\0';
		if (mkdir(whole.text, 0755) < 0 && errno != EEXIST)
			return errno;
	}
	return 0;
}

static void remove_empty_parents(const char *path)
{
	struct path whole = joined(store, path);

	for (char *slash; (slash = strrchr(whole.text + strlen(store) + 1, '/'));) {
		*slash = '\0';
		if (rmdir(whole.text) < 0)
			return;
	}
}

void store_open(const struct settings *settings)
{
	struct stat status;

	share = settings->share;
	store = settings->store;
	/* On a full disk, the box must still boot so that the user can make room. */
	if (make_parents("") == 0 && stat(store, &status) == 0)
		store_device = status.st_dev;
}

static int remove_tree(const char *whole_path)
{
	return run_program((const char *[]){"rm", "-rf", "--one-file-system", whole_path, NULL});
}

static bool is_mount(int folder)
{
	struct statx status;

	return statx(folder, "", AT_EMPTY_PATH | AT_STATX_DONT_SYNC, 0, &status) == 0 &&
	       (status.stx_attributes & STATX_ATTR_MOUNT_ROOT);
}

/* New content takes the owner and mode of the folder that it covers. */
static int make_content(const char *path, int folder)
{
	struct stat status;
	int error = fstat(folder, &status) < 0 ? errno : make_parents(path);

	if (error != 0)
		return error;
	if (mkdir(STORED(path), status.st_mode & ACCESSPERMS) < 0)
		return errno == EEXIST ? 0 : errno;
	return error_of(chown(STORED(path), status.st_uid, status.st_gid));
}

int store_cover(const char *path)
{
	CLOSED_ON_RETURN int folder = open_folder(AT_FDCWD, SHARED(path), RESOLVE_NO_SYMLINKS);

	if (folder < 0)
		return errno;
	if (is_mount(folder))
		return 0;

	int error = make_content(path, folder);

	if (error != 0)
		return error;

	CLOSED_ON_RETURN int cover = open_tree(AT_FDCWD, STORED(path), OPEN_TREE_CLONE | OPEN_TREE_CLOEXEC);

	if (cover < 0)
		return errno;
	return error_of(move_mount(cover, "", folder, "", MOVE_MOUNT_F_EMPTY_PATH | MOVE_MOUNT_T_EMPTY_PATH));
}

bool store_covers(const char *path)
{
	CLOSED_ON_RETURN int folder = open_folder(AT_FDCWD, SHARED(path), RESOLVE_NO_SYMLINKS);
	struct stat status;

	return folder >= 0 && is_mount(folder) && fstat(folder, &status) == 0 &&
	       status.st_dev == store_device;
}

static bool is_empty(int base, const char *path)
{
	int fd = openat(base, path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
	DIR *folder = fd < 0 ? NULL : fdopendir(fd);
	const struct dirent *entry;

	if (!folder)
		return false;
	while ((entry = readdir(folder)) && is_dots(entry->d_name))
		;
	closedir(folder);
	return !entry;
}

/* A copy of the parent's mount has none of the mounts below it, so it shows what they hide. */
static bool hides_nothing(const char *path)
{
	struct path parent = joined(share, path);
	char *name = strrchr(parent.text, '/');

	*name++ = '\0';

	CLOSED_ON_RETURN int bare = open_tree(AT_FDCWD, parent.text, OPEN_TREE_CLONE | OPEN_TREE_CLOEXEC);

	return bare >= 0 && is_empty(bare, name);
}

int store_uncover(const char *path)
{
	if (!is_empty(AT_FDCWD, SHARED(path)))
		return ENOTEMPTY;
	if (!hides_nothing(path))
		return setxattr(SHARED(path), REMOVED_MARK, "", 0, 0) < 0 ? errno : EBUSY;
	/* Detached, since whoever empties a folder often still has it open. */
	if (umount2(SHARED(path), MNT_DETACH | UMOUNT_NOFOLLOW) < 0)
		return errno;
	rmdir(STORED(path));
	remove_empty_parents(path);
	return 0;
}

bool store_take_removed(const char *path)
{
	return lremovexattr(STORED(path), REMOVED_MARK) == 0 && is_empty(AT_FDCWD, STORED(path));
}

bool store_holds(const char *path)
{
	return access(STORED(path), F_OK) == 0;
}

int store_discard(const char *path)
{
	return store_holds(path) ? remove_tree(STORED(path)) : 0;
}

int store_rename(const char *from, const char *to)
{
	int error = store_discard(to);

	if (error == 0)
		error = make_parents(to);
	if (error == 0)
		error = error_of(rename(STORED(from), STORED(to)));
	remove_empty_parents(from);
	return error;
}

/* The source goes only once its copy is whole. */
int store_adopt(const char *from, const char *to)
{
	if (!is_empty(AT_FDCWD, SHARED(to)))
		return ENOTEMPTY;

	int error = run_program((const char *[]){"cp", "-aT", SHARED(from), SHARED(to), NULL});

	return error != 0 ? error : remove_tree(SHARED(from));
}
