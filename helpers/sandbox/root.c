#include "sandbox/root.h"

#include <errno.h>
#include <fcntl.h>
#include <mntent.h>
#include <sched.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mount.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "common/landlock.h"
#include "common/util.h"

/* Where the new root is put together. The mount that covers it is seen by nobody else. */
#define STAGE "/tmp"
#define DATA (MS_NOSUID | MS_NODEV | MS_NOEXEC)

static const struct use uses[] = {
	{"--run", MS_RDONLY | MS_NOSUID | MS_NODEV, LANDLOCK_READING | LANDLOCK_EXECUTE},
	{"--read", MS_RDONLY | DATA, LANDLOCK_READING},
	{"--write", DATA, LANDLOCK_READING | LANDLOCK_WRITING},
	/* Landlock cannot be widened later, so here the mounts alone say which file is writable. */
	{"--layers", MS_RDONLY | DATA, LANDLOCK_READING | LANDLOCK_WRITING},
	{"--device", MS_NOSUID | MS_NOEXEC, LANDLOCK_READING | LANDLOCK_WRITING | LANDLOCK_DEVICE_IOCTL},
	{"--connect", MS_RDONLY | DATA, 0},
	{"--listen", DATA, LANDLOCK_MAKE_SOCKET | LANDLOCK_REMOVE_FILE},
};

const struct use *use_named(const char *option)
{
	for (size_t index = 0; index < COUNT_OF(uses); index++)
		if (strcmp(option, uses[index].option) == 0)
			return &uses[index];
	return NULL;
}

static unsigned long flags_of(const char *path)
{
	struct statvfs status;

	if (statvfs(path, &status) < 0)
		die_errno("cannot look at %s", path);
	return (status.f_flag & ST_RDONLY ? MS_RDONLY : 0) | (status.f_flag & ST_NOSUID ? MS_NOSUID : 0) |
	       (status.f_flag & ST_NODEV ? MS_NODEV : 0) | (status.f_flag & ST_NOEXEC ? MS_NOEXEC : 0);
}

/* With no flag about access times, the kernel keeps those that the mount has. */
static int remount(const char *path, unsigned long flags)
{
	return mount(NULL, path, NULL, MS_REMOUNT | MS_BIND | flags, NULL);
}

/* Keeps the mount's present flags, since a user namespace may not clear those that the host set. */
static void restrict_mount(const char *path, unsigned long flags)
{
	if (remount(path, flags | flags_of(path)) < 0)
		die_errno("cannot restrict %s", path + strlen(STAGE));
}

/* A bind brings along whatever is mounted below the folder, each with flags of its own. */
static void restrict_mounts_below(const char *folder, unsigned long flags)
{
	char *real = realpath(folder, NULL);
	FILE *table = setmntent("/proc/self/mounts", "re");

	if (!real || !table)
		die_errno("cannot list the mounts below %s", folder + strlen(STAGE));
	size_t length = strlen(real);

	/* The table also has the host's mounts that the stage hides. */
	for (struct mntent *entry; (entry = getmntent(table));)
		if (strncmp(entry->mnt_dir, real, length) == 0 && entry->mnt_dir[length] == '/' &&
		    access(entry->mnt_dir, F_OK) == 0)
			restrict_mount(entry->mnt_dir, flags);
	endmntent(table);
	free(real);
}

static void make_mount_point(char *path, bool folder)
{
	for (char *slash = path; (slash = strchr(slash + 1, '/'));) {
		*slash = '\0';
		/* If this fails, so does the last step, which reports it. */
		mkdir(path, 0755);
		*slash = '/';
	}
	if (access(path, F_OK) < 0 && (folder ? mkdir(path, 0755) : mknod(path, S_IFREG | 0444, 0)) < 0)
		die_errno("cannot make room for %s", path + strlen(STAGE));
}

static void place(const struct grant *grant, int source)
{
	char *from = xasprintf("/proc/self/fd/%d", source), *to = xasprintf(STAGE "%s", grant->inside);
	struct stat status;

	if (fstat(source, &status) < 0)
		die_errno("cannot look at %s", grant->host);
	make_mount_point(to, S_ISDIR(status.st_mode));
	if (mount(from, to, NULL, MS_BIND | MS_REC, NULL) < 0)
		die_errno("cannot mount %s", grant->host);
	restrict_mount(to, grant->use->mount_flags);
	if (S_ISDIR(status.st_mode))
		restrict_mounts_below(to, grant->use->mount_flags);
	close(source);
	free(from);
	free(to);
}

void root_enter(const struct grant *grants, size_t count)
{
	int *sources = xcalloc(count, sizeof(*sources));

	if (unshare(CLONE_NEWNS) < 0 || mount(NULL, "/", NULL, MS_REC | MS_PRIVATE, NULL) < 0)
		die_errno("cannot make a mount namespace");
	/* All are opened first, since some lie under the stage. */
	for (size_t index = 0; index < count; index++)
		if ((sources[index] = open(grants[index].host, O_PATH | O_CLOEXEC)) < 0)
			die_errno("cannot open %s", grants[index].host);
	if (mount("aibox", STAGE, "tmpfs", DATA, "mode=755") < 0)
		die_errno("cannot make a new root");
	for (size_t index = 0; index < count; index++)
		place(&grants[index], sources[index]);
	free(sources);
	/* pivot_root(2): the old root ends up on top of the new one, and is then taken off. */
	if (chdir(STAGE) < 0 || syscall(SYS_pivot_root, ".", ".") < 0 || umount2(".", MNT_DETACH) < 0 ||
	    chdir("/") < 0 || remount("/", MS_RDONLY | DATA) < 0)
		die_errno("cannot move to the new root");
}

static int open_namespace(pid_t pid, const char *kind)
{
	char *path = xasprintf("/proc/%d/ns/%s", pid, kind);
	int fd = open(path, O_RDONLY | O_CLOEXEC);

	if (fd < 0)
		die_errno("cannot open %s", path);
	free(path);
	return fd;
}

void root_join(pid_t pid)
{
	int user = open_namespace(pid, "user"), mounts = open_namespace(pid, "mnt");

	/* Joining one's own user namespace fails, so this never changes the host's mounts. */
	if (setns(user, CLONE_NEWUSER) < 0 || setns(mounts, CLONE_NEWNS) < 0)
		die_errno("cannot join the sandbox of process %d", pid);
	close(user);
	close(mounts);
}

bool root_set_writable(const char *path, bool writable)
{
	unsigned long flags = flags_of(path),
		      wanted = writable ? flags & ~(unsigned long)MS_RDONLY : flags | MS_RDONLY;

	if (flags == wanted || remount(path, wanted) == 0)
		return true;
	if (errno == EBUSY && !writable)
		return false;
	/* EINVAL: the file has no mount of its own yet. */
	if (errno != EINVAL || mount(path, path, NULL, MS_BIND, NULL) < 0 || remount(path, wanted) < 0)
		die_errno("cannot change the access to %s", path);
	return true;
}
