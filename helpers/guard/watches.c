#include "guard/watches.h"

#include <stdalign.h>
#include <stdio.h>
#include <sys/inotify.h>
#include <sys/stat.h>
#include <unistd.h>

#include "common/number.h"
#include "common/util.h"

#define BUCKET_COUNT 16384
/* A guest that never stops writing must not keep us reading. */
#define READS_AT_ONCE 64

/*
 * A folder's watch leaves out writes, so a build or a log wakes nobody. Each watched file has a watch
 * of its own, which also sees a write through a hard link from elsewhere.
 */
#define FOLDER_EVENTS (IN_CREATE | IN_DELETE | IN_MOVE | IN_ATTRIB | IN_DELETE_SELF | IN_MOVE_SELF)
#define FILE_EVENTS (IN_MODIFY | IN_CLOSE_WRITE | IN_ATTRIB)

static int inotify = -1;
static long in_use, allowance;
static struct watch *buckets[BUCKET_COUNT];

/* The lower of the limit and the number in the file, if it has one. */
static long read_limit(const char *path, long limit)
{
	long found = number_in_file(path, limit);

	return found < 0 ? limit : found;
}

int watches_start(void)
{
	long limit = read_limit("/proc/sys/fs/inotify/max_user_watches", 1L << 20);

	/* The user's editors and dev servers draw on the same limit. */
	allowance = read_limit("/proc/sys/user/max_inotify_watches", limit) / 2;
	inotify = inotify_init1(IN_NONBLOCK | IN_CLOEXEC);
	return inotify;
}

static struct watch **bucket_of(int descriptor)
{
	return &buckets[(unsigned)descriptor % BUCKET_COUNT];
}

void watch_clear(struct watch *watch)
{
	struct watch **link = bucket_of(watch->descriptor);

	if (!watch->descriptor)
		return;
	while (*link != watch)
		link = &(*link)->next;
	*link = watch->next;
	const struct watch *other = *bucket_of(watch->descriptor);

	while (other && other->descriptor != watch->descriptor)
		other = other->next;
	if (!other)
		inotify_rm_watch(inotify, watch->descriptor);
	*watch = (struct watch){0};
	in_use--;
}

void watch_set(struct watch *watch, int fd, struct folder *folder, bool minor)
{
	struct stat status;
	char path[32];

	if (inotify < 0 || (!watch->descriptor && in_use >= (minor ? allowance / 2 : allowance)))
		return;
	/* By descriptor, since a name could have become a link by now. */
	snprintf(path, sizeof(path), "/proc/self/fd/%d", fd);
	bool is_folder = fstat(fd, &status) == 0 && S_ISDIR(status.st_mode);
	int descriptor = inotify_add_watch(inotify, path, is_folder ? FOLDER_EVENTS : FILE_EVENTS);

	if (descriptor == watch->descriptor)
		return;
	watch_clear(watch);
	if (descriptor < 0)
		return;
	*watch = (struct watch){descriptor, folder, *bucket_of(descriptor)};
	*bucket_of(descriptor) = watch;
	in_use++;
}

bool watches_read(void (*changed)(struct folder *folder))
{
	alignas(struct inotify_event) char events[16384];
	bool complete = true;
	ssize_t length;

	for (int reads = 0; reads < READS_AT_ONCE && (length = read(inotify, events, sizeof(events))) > 0;
	     reads++) {
		for (const char *next = events; next < events + length;) {
			const struct inotify_event *event = (const void *)next;

			complete &= !(event->mask & IN_Q_OVERFLOW);
			for (struct watch *watch = *bucket_of(event->wd); watch; watch = watch->next)
				if (watch->descriptor == event->wd)
					changed(watch->folder);
			next += sizeof(*event) + event->len;
		}
	}
	return complete;
}
