#include "common/inbox.h"

#include <dirent.h>
#include <fcntl.h>
#include <libgen.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "common/number.h"
#include "common/util.h"

#define ITEM_LIMIT 100
/* The runtime folder is in memory. */
#define BYTE_LIMIT ((size_t)64 << 20)
/* For this long a repeat of what was rejected is refused at once, so that a retry does not ask again. */
#define REJECTION_SECONDS 60
#define ID_LENGTH 8
#define TIME_LENGTH 12
#define FIRST_LINE "aibox-inbox 1 %012lld %012lld\n"
#define FIRST_LINE_LENGTH (sizeof("aibox-inbox 1  ") + TIME_LENGTH + TIME_LENGTH)

static int root = -1, own = -1, bell = -1;

const char *inbox_open(const char *folder)
{
	static char *above;

	above = dirname(xstrdup(folder));
	root = open(above, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
	own = open(folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
	if (root < 0 || own < 0)
		die_errno("cannot open %s", folder);
	bell = openat(root, "bell", O_RDWR | O_NONBLOCK | O_CLOEXEC);
	return above;
}

static DIR *list_folder(int at, const char *name)
{
	int fd = openat(at, name, O_RDONLY | O_DIRECTORY | O_CLOEXEC);

	return fd < 0 ? NULL : fdopendir(fd);
}

static const char *next_name(DIR *folder)
{
	const struct dirent *entry;

	while (folder && (entry = readdir(folder)))
		if (*entry->d_name != '.')
			return entry->d_name;
	return NULL;
}

static void end_list(DIR *folder)
{
	if (folder)
		closedir(folder);
}

/* One lock for all doors, until end_list. */
static DIR *lock_inbox(void)
{
	DIR *doors = list_folder(root, ".");

	if (doors)
		flock(dirfd(doors), LOCK_EX);
	return doors;
}

static bool is_rejection(const char *name)
{
	return strlen(name) > ID_LENGTH && strcmp(name + ID_LENGTH, ".no") == 0;
}

/* Removes the items that nobody waits for. */
static void sweep(void)
{
	DIR *items = list_folder(own, ".");
	struct stat status;

	for (const char *name; (name = next_name(items));) {
		int fd = openat(own, name, O_RDONLY | O_CLOEXEC);

		if (fd < 0)
			continue;
		bool is_remembered = is_rejection(name) && fstat(fd, &status) == 0 &&
		                     time(NULL) - status.st_ctime < REJECTION_SECONDS;

		if (!is_remembered && flock(fd, LOCK_EX | LOCK_NB) == 0)
			unlinkat(own, name, 0);
		close(fd);
	}
	end_list(items);
}

static size_t size_of(const struct inbox_item *item)
{
	return FIRST_LINE_LENGTH + strlen(item->title) + 1 + item->detail_length;
}

static bool has_room(DIR *doors, const struct inbox_item *item)
{
	size_t count = 0, bytes = size_of(item);
	struct stat status;

	for (const char *door; (door = next_name(doors));) {
		DIR *items = list_folder(root, door);

		for (const char *name; (name = next_name(items));) {
			count += strlen(name) == ID_LENGTH;
			if (fstatat(dirfd(items), name, &status, 0) == 0)
				bytes += (size_t)status.st_size;
		}
		end_list(items);
	}
	return count < ITEM_LIMIT && bytes <= BYTE_LIMIT;
}

/* The expiry of the open file if it holds this very item, or else 0. */
static time_t expiry_if_same(int fd, const struct inbox_item *item)
{
	size_t length, title_length = strlen(item->title);
	struct stat status;
	time_t expiry = 0;

	if (fstat(fd, &status) < 0 || (size_t)status.st_size != size_of(item))
		return 0;
	char *text = read_limited(fd, size_of(item), &length);

	if (text && length == size_of(item) &&
	    memcmp(text + FIRST_LINE_LENGTH, item->title, title_length) == 0 &&
	    text[FIRST_LINE_LENGTH + title_length] == '\n' &&
	    memcmp(text + length - item->detail_length, item->detail, item->detail_length) == 0)
		expiry = number_parse_bytes(text + FIRST_LINE_LENGTH - 1 - TIME_LENGTH, TIME_LENGTH,
		                            LLONG_MAX);
	free(text);
	return expiry;
}

/* Fills the ticket for the same item, if it waits or was just rejected. Else its descriptor stays -1. */
static void find_repeat(struct inbox_ticket *ticket, const struct inbox_item *item)
{
	DIR *items = list_folder(own, ".");

	for (const char *name; ticket->fd < 0 && (name = next_name(items));) {
		int fd = strlen(name) == ID_LENGTH || is_rejection(name)
		                 ? openat(own, name, O_RDONLY | O_CLOEXEC)
		                 : -1;

		if (fd < 0)
			continue;
		ticket->expiry = expiry_if_same(fd, item);
		if (ticket->expiry > 0) {
			memcpy(ticket->id, name, ID_LENGTH);
			ticket->fd = fd;
		} else {
			close(fd);
		}
	}
	end_list(items);
}

static bool store(struct inbox_ticket *ticket, const struct inbox_item *item)
{
	time_t now = time(NULL);
	uint32_t number;

	random_bytes(&number, sizeof(number));
	snprintf(ticket->id, sizeof(ticket->id), "%08x", number);
	ticket->expiry = now + item->seconds;
	ticket->fd = openat(own, ".new", O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0600);
	return ticket->fd >= 0 &&
	       dprintf(ticket->fd, FIRST_LINE "%s\n", (long long)now, (long long)ticket->expiry,
	               item->title) > 0 &&
	       write_all(ticket->fd, item->detail, item->detail_length) &&
	       renameat2(own, ".new", own, ticket->id, RENAME_NOREPLACE) == 0;
}

static enum inbox_state enter(DIR *doors, struct inbox_ticket *ticket, const struct inbox_item *item)
{
	sweep();
	find_repeat(ticket, item);
	if (ticket->fd >= 0) {
		enum inbox_state state = inbox_look(ticket);

		return item->merges || state == INBOX_REJECTED ? state : INBOX_REPEATED;
	}
	if (!has_room(doors, item))
		return INBOX_FULL;
	if (!store(ticket, item))
		return INBOX_BROKEN;
	write_all(bell, "\n", 1);
	return INBOX_WAITING;
}

enum inbox_state inbox_add(struct inbox_ticket *ticket, const struct inbox_item *item)
{
	DIR *doors = lock_inbox();

	*ticket = (struct inbox_ticket){.fd = -1};
	enum inbox_state state = doors ? enter(doors, ticket, item) : INBOX_BROKEN;

	if (state == INBOX_WAITING)
		flock(ticket->fd, LOCK_SH);
	else if (ticket->fd >= 0)
		ticket->fd = close_and_fail(ticket->fd);
	end_list(doors);
	return state;
}

static bool has_name(const struct inbox_ticket *ticket, const char *ending)
{
	char name[sizeof(ticket->id) + sizeof(".late")];

	snprintf(name, sizeof(name), "%s%s", ticket->id, ending);
	return faccessat(own, name, F_OK, 0) == 0;
}

enum inbox_state inbox_look(const struct inbox_ticket *ticket)
{
	char late[sizeof(ticket->id) + sizeof(".late")];

	snprintf(late, sizeof(late), "%s.late", ticket->id);
	if (time(NULL) >= ticket->expiry)
		renameat(own, ticket->id, own, late);
	else if (has_name(ticket, ""))
		return INBOX_WAITING;
	if (has_name(ticket, ".yes"))
		return INBOX_APPROVED;
	return has_name(ticket, ".no") ? INBOX_REJECTED : INBOX_UNANSWERED;
}

void inbox_leave(struct inbox_ticket *ticket)
{
	DIR *doors = lock_inbox();

	close(ticket->fd);
	ticket->fd = -1;
	sweep();
	end_list(doors);
}

const char *inbox_refusal(enum inbox_state state)
{
	switch (state) {
	case INBOX_REJECTED:
		return "the user said no";
	case INBOX_UNANSWERED:
		return "the user did not answer in time";
	case INBOX_REPEATED:
		return "the very same is waiting for the user already";
	case INBOX_FULL:
		return "the user's inbox is at its limit of 100 items, or 64 MiB";
	case INBOX_BROKEN:
		return "the user's inbox cannot be written";
	default:
		return "it was given up before the user answered";
	}
}
