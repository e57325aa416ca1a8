#include "guest-only/caller.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/fsuid.h>
#include <sys/stat.h>
#include <sys/uio.h>

#include "guest-only/files.h"

#define PROC_PATH_SIZE 64

/* Reads a path from the caller's memory. A short read is fine if it includes the NUL. */
static bool read_path(pid_t thread, uint64_t address, char path[PATH_MAX])
{
	struct iovec ours = {path, PATH_MAX};
	struct iovec theirs = {(void *)address, PATH_MAX}; /* NOLINT(performance-no-int-to-ptr) */
	ssize_t got = process_vm_readv(thread, &ours, 1, &theirs, 1, 0);

	return got > 0 && memchr(path, '\0', (size_t)got);
}

/* Cuts the last name off, and returns it. */
static const char *split(char *path, const char **parent)
{
	for (size_t end = strlen(path); end > 1 && path[end - 1] == '/'; end--)
		path[end - 1] = '\0';

	char *slash = strrchr(path, '/');

	*parent = !slash ? "." : slash == path ? "/" : path;
	if (!slash)
		return path;
	*slash = '\0';
	return slash + 1;
}

static int open_as_seen_by(pid_t thread, int base, const char *path, uint64_t resolve)
{
	char link[PROC_PATH_SIZE];

	if (*path == '/' || base == AT_FDCWD)
		snprintf(link, sizeof(link), "/proc/%d/%s", thread, *path == '/' ? "root" : "cwd");
	else
		snprintf(link, sizeof(link), "/proc/%d/fd/%d", thread, base);

	CLOSED_ON_RETURN int start = open_folder(AT_FDCWD, link, 0);

	return open_folder(start, path, resolve | (*path == '/' ? RESOLVE_IN_ROOT : 0));
}

static bool spell_out(struct place *place, const char *name)
{
	char link[PROC_PATH_SIZE];

	snprintf(link, sizeof(link), "/proc/self/fd/%d", place->parent);

	ssize_t length = readlink(link, place->whole, sizeof(place->whole));

	if (length <= 0 || (size_t)length + 1 + strlen(name) >= sizeof(place->whole))
		return false;
	sprintf(place->whole + length, "/%s", name);
	place->name = place->whole + length + 1;
	return true;
}

/* In a container, the same path may be another folder. */
static bool is_same_for_us(const struct place *place)
{
	char parent[PATH_MAX];
	struct stat theirs, ours;

	snprintf(parent, sizeof(parent), "%.*s", (int)(place->name - place->whole), place->whole);
	return fstat(place->parent, &theirs) == 0 && stat(parent, &ours) == 0 &&
	       theirs.st_dev == ours.st_dev && theirs.st_ino == ours.st_ino;
}

bool caller_find(const struct caller *caller, const struct settings *settings, int base, uint64_t address,
                 struct place *place)
{
	char given[PATH_MAX];
	const char *parent;

	if (!read_path(caller->thread, address, given))
		return false;

	const char *name = split(given, &parent);

	if (*name == '\0' || is_dots(name))
		return false;
	place->parent = open_as_seen_by(caller->thread, base, parent, RESOLVE_NO_MAGICLINKS);
	/* A symlink may lead elsewhere for the caller than for us, so only a path with none is judged. */
	if (place->parent < 0 && errno == ENOENT && guest_only_length(settings, parent) > 0) {
		place->parent = open_as_seen_by(caller->thread, base, parent, RESOLVE_NO_SYMLINKS);
		place->parent_is_missing = place->parent < 0 && errno == ENOENT;
	}
	if (place->parent < 0 || !spell_out(place, name))
		return false;
	place->path = path_in_share(settings, place->whole);
	if (!place->path)
		return false;
	place->folder_length = guest_only_length(settings, place->path);
	return is_same_for_us(place);
}

/* The last number on a line of /proc/PID/status. For Uid and Gid, that is the ID used for files. */
static unsigned last_number(const char *line, int radix)
{
	return (unsigned)strtoul(strrchr(line, '\t'), NULL, radix);
}

bool caller_identify(struct caller *caller)
{
	char line[256];
	bool complete = false;

	snprintf(line, sizeof(line), "/proc/%d/status", caller->thread);

	FILE *status = fopen(line, "re");

	if (!status)
		return false;
	while (!complete && fgets(line, sizeof(line), status)) {
		if (strncmp(line, "Umask:\t", 7) == 0)
			caller->umask = last_number(line, 8);
		if (strncmp(line, "Uid:\t", 5) == 0)
			caller->user = last_number(line, 10);
		complete = strncmp(line, "Gid:\t", 5) == 0;
		if (complete)
			caller->group = last_number(line, 10);
	}
	fclose(status);
	return complete;
}

void act_as(const struct caller *caller)
{
	setfsgid(caller->group);
	setfsuid(caller->user);
}

void act_as_root(void)
{
	setfsuid(0);
	setfsgid(0);
}
