#include "share-rules/hiding.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "common/hide.h"
#include "common/util.h"
#include "share-rules/export.h"

/* Far less than the time for which a guest caches a name, which a change of the list waits for. */
#define LOOK_AGAIN_MS 100

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static int list_folder, list_file = -1;
static struct hide_list list;
static long long next_look;

static bool load(void)
{
	struct hide_list fresh;
	int fd = openat(list_folder, "names", O_RDONLY | O_CLOEXEC);

	if (fd < 0 || !hide_read(&fresh, fd)) {
		if (fd >= 0)
			close_and_fail(fd);
		return false;
	}
	hide_free(&list);
	list = fresh;
	if (list_file >= 0)
		close(list_file);
	list_file = fd;
	return true;
}

void hiding_start(const char *folder)
{
	list_folder = open(folder, O_PATH | O_DIRECTORY | O_CLOEXEC);
	if (!load())
		die_errno("cannot read the hidden names");
}

/*
 * False if a new list cannot be read, as when the guest has used up the daemon's descriptors. The last list
 * stays in force if the runtime folder was deleted.
 */
static bool follow_list(void)
{
	long long now = now_ms();
	struct stat status;

	if (now < next_look)
		return true;
	if ((fstat(list_file, &status) < 0 || status.st_nlink == 0) && !load() && errno != ENOENT)
		return false;
	next_look = now + LOOK_AGAIN_MS;
	return true;
}

/* Nothing passes while the list is unknown. */
static bool judge(bool (*refuses)(int fd, const char *name), int fd, const char *name)
{
	pthread_mutex_lock(&lock);

	bool refused = !follow_list() || (list.count > 0 && refuses(fd, name));

	pthread_mutex_unlock(&lock);
	return refused;
}

/* aibox's own files for the guest are never hidden, or "*.pem" would keep a box from starting. */
static bool is_users(int folder)
{
	struct place place;

	export_locate(&place, folder, "");
	return place.whereabouts != OUTSIDE_MOUNTS;
}

static bool is_listed(int folder, const char *name)
{
	return hide_name(&list, name) && is_users(folder);
}

/* Whether the name leads to a file although the folder lists none that is spelled so. */
static bool is_second_name(int folder, const char *name)
{
	struct stat status;

	if (fstatat(folder, name, &status, AT_SYMLINK_NOFOLLOW) < 0)
		return false;

	int fd = openat(folder, ".", O_RDONLY | O_DIRECTORY | O_CLOEXEC);
	DIR *listing = fd < 0 ? NULL : fdopendir(fd);
	const struct dirent *entry = NULL;

	while (listing && (entry = readdir(listing)) && strcmp(entry->d_name, name) != 0)
		continue;
	if (listing)
		closedir(listing);
	return !entry;
}

static bool is_listed_by_any_name(int folder, const char *name)
{
	return is_listed(folder, name) || (hide_may_be_short_name(name) && is_second_name(folder, name));
}

static bool lies_in_listed(int fd, const char *name)
{
	struct place place;

	export_locate(&place, fd, name);
	if (place.whereabouts != IN_MOUNT)
		return place.whereabouts == UNKNOWN;
	if (hide_path(&list, place.below))
		return true;

	char *ending = export_deleted_ending(&place);

	if (!ending)
		return false;
	*ending = '\0';
	return hide_path(&list, place.below);
}

bool hiding_refuses_name(int folder, const char *name)
{
	return judge(is_listed_by_any_name, folder, name);
}

bool hiding_omits(int folder, const char *name)
{
	return judge(is_listed, folder, name);
}

bool hiding_refuses_file(int fd)
{
	return judge(lies_in_listed, fd, "");
}
