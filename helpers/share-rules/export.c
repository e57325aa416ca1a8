#include "share-rules/export.h"

#include <fcntl.h>
#include <linux/magic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/vfs.h>
#include <unistd.h>

#include "common/number.h"
#include "common/util.h"

#define MOUNTS_BYTES_MAX (64 << 20)
#define FIELDS_OF_MOUNT 3

static int own_descriptors;
static const char **host_folders;
static size_t mount_count;
static struct stat export_root;

void export_start(const char *mounts_file)
{
	size_t length, field = 0;
	const char *text = read_file(mounts_file, MOUNTS_BYTES_MAX, &length);

	own_descriptors = open("/proc/self/fd", O_PATH | O_DIRECTORY | O_CLOEXEC);
	if (!text || own_descriptors < 0 || stat("/export", &export_root) < 0)
		die_errno("cannot read %s, /proc or /export", mounts_file);
	for (size_t at = 0; at < length; at += strlen(text + at) + 1) {
		if (field++ % FIELDS_OF_MOUNT)
			continue;
		host_folders = xreallocarray(host_folders, mount_count + 1, sizeof(*host_folders));
		host_folders[mount_count++] = text + at;
	}
}

/*
 * The C daemon keeps its pid in /var. It has "/" as its root, and the kernel gives that same path for a
 * folder that the host has moved out of its mount, so only the device tells those two apart.
 */
static bool is_ours(int fd, const char *path)
{
	struct stat status;

	return after_prefix(path, "/guest") || after_prefix(path, "/var/") ||
	       (fstat(fd, &status) == 0 && status.st_dev == export_root.st_dev);
}

void export_locate(struct place *place, int fd, const char *name)
{
	char number[16], link[PATH_MAX];

	snprintf(number, sizeof(number), "%d", fd);

	ssize_t length = readlinkat(own_descriptors, number, link, sizeof(link));

	place->whereabouts = UNKNOWN;
	if (length < 0 || length == sizeof(link))
		return;
	link[length] = '\0';

	/* The C daemon has /export as its root. */
	const char *exported = after_prefix(link, "/export");
	const char *path = exported ? exported : link, *rest = after_prefix(path, "/mounts/");

	if (!rest) {
		place->whereabouts = is_ours(fd, path) ? OUTSIDE_MOUNTS : UNKNOWN;
		return;
	}

	size_t digits = strspn(rest, DIGITS);
	long long index = number_parse_bytes(rest, digits, (long long)mount_count - 1);

	if (index < 0 || snprintf(place->path, sizeof(place->path), "%s%s%s%s", host_folders[index],
	                          rest + digits, *name ? "/" : "", name) >= (int)sizeof(place->path))
		return;
	place->below = place->path + strlen(host_folders[index]);
	place->whereabouts = IN_MOUNT;
}

char *export_deleted_ending(struct place *place)
{
	bool is_deleted = strlen(place->below) > strlen(DELETED) && ends_with(place->below, DELETED);

	return is_deleted ? place->path + strlen(place->path) - strlen(DELETED) : NULL;
}

int export_reopened(int folder, const char *name)
{
	long long fd = number_parse(name, INT_MAX);
	struct statfs system;

	return fd >= 0 && fstatfs(folder, &system) == 0 && system.f_type == PROC_SUPER_MAGIC ? (int)fd : -1;
}
