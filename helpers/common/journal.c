#include "common/journal.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <sys/stat.h>
#include <unistd.h>

#include "common/util.h"

#define NANOSECONDS 1000000000LL

const char *const JOURNAL_TABLE_NAMES[JOURNAL_TABLES] = {"current", "previous"};

/* FNV-1a, with its upper half folded in, since a bucket is chosen by the lowest bits. */
uint64_t journal_hash(uint64_t seed, const void *data, size_t length)
{
	uint64_t hash = seed ^ 0xcbf29ce484222325;

	for (size_t at = 0; at < length; at++)
		hash = (hash ^ ((const unsigned char *)data)[at]) * 0x100000001b3;
	return hash ^ hash >> 32;
}

uint64_t journal_place(const char *path)
{
	return journal_hash(0, path, strlen(path));
}

/* A new ctime alone proves nothing, since the loss of another link changes it too. */
bool journal_was_moved(const struct journal_record *record, const struct journal_file *file, const char *path)
{
	return record->changed != file->changed && record->place != journal_place(path) && file->links == 1;
}

int64_t journal_now(void)
{
	struct timespec now;

	clock_gettime(CLOCK_REALTIME, &now);
	return now.tv_sec * NANOSECONDS + now.tv_nsec;
}

const char *journal_boot_id(void)
{
	static char *id;
	size_t length;

	if (!id)
		id = read_file("/proc/sys/kernel/random/boot_id",
		               sizeof((struct journal_state){0}.open_in) - 1, &length);
	if (!id)
		die_errno("cannot read the ID of this boot");
	return id;
}

/* A guest can set any mtime, so the product may wrap. */
static int64_t nanoseconds(struct statx_timestamp time)
{
	return (int64_t)((uint64_t)time.tv_sec * NANOSECONDS + time.tv_nsec);
}

struct journal_file journal_look(int folder, const char *name)
{
	struct statx status;

	if (statx(folder, name, AT_SYMLINK_NOFOLLOW | AT_EMPTY_PATH, STATX_BASIC_STATS | STATX_BTIME,
	          &status) < 0)
		return (struct journal_file){0};

	const int64_t facts[] = {(int64_t)status.stx_size, status.stx_mode, nanoseconds(status.stx_mtime)};

	return (struct journal_file){
		.exists = true,
		.is_folder = S_ISDIR(status.stx_mode),
		.links = status.stx_nlink,
		.inode = {0, status.stx_ino,
	                  status.stx_mask & STATX_BTIME ? nanoseconds(status.stx_btime) : 0},
		.stamp = journal_hash(0, facts, sizeof(facts)),
		.modified = nanoseconds(status.stx_mtime),
		.changed = nanoseconds(status.stx_ctime),
	};
}

bool journal_read_state(struct journal_state *state, int fd)
{
	return pread(fd, state, sizeof(*state), 0) == sizeof(*state) &&
	       memcmp(state->format, JOURNAL_FORMAT, sizeof(state->format)) == 0;
}

static void measure(struct journal_table *table)
{
	struct stat status;

	if (fstat(table->fd, &status) == 0)
		table->length = MIN((size_t)status.st_size, JOURNAL_TABLE_BYTES_MAX);
}

/* Mapped at its greatest length, so that what the daemon adds later can be read too. */
bool journal_table_open(struct journal_table *table, int folder, const char *name, int flags)
{
	*table = (struct journal_table){.fd = openat(folder, name, flags | O_CLOEXEC, 0600)};
	if (table->fd < 0)
		return false;
	table->bytes = mmap(NULL, JOURNAL_TABLE_BYTES_MAX, PROT_READ, MAP_SHARED, table->fd, 0);
	if (table->bytes == MAP_FAILED)
		table->fd = close_and_fail(table->fd);
	else
		measure(table);
	return table->fd >= 0;
}

void journal_table_close(struct journal_table *table)
{
	if (table->fd < 0)
		return;
	munmap((void *)table->bytes, JOURNAL_TABLE_BYTES_MAX);
	close(table->fd);
	*table = (struct journal_table){.fd = -1};
}

static bool was_kept_whole(const struct journal *journal)
{
	const struct journal_state *state = &journal->state;

	if (*state->open_in)
		return strncmp(state->open_in, journal_boot_id(), sizeof(state->open_in)) == 0 &&
		       journal->tables[JOURNAL_CURRENT].fd >= 0 &&
		       (journal->tables[JOURNAL_PREVIOUS].fd >= 0 || state->retired <= state->lost);
	return journal->tables[JOURNAL_CURRENT].length == state->lengths[JOURNAL_CURRENT] &&
	       journal->tables[JOURNAL_PREVIOUS].length == state->lengths[JOURNAL_PREVIOUS];
}

/* The state is read last. If the daemon drops a table meanwhile, the state then says so. */
void journal_open(struct journal *journal, const char *folder)
{
	int folder_fd = open(folder, O_PATH | O_DIRECTORY | O_CLOEXEC);

	*journal = (struct journal){0};
	for (int table = 0; table < JOURNAL_TABLES; table++)
		journal_table_open(&journal->tables[table], folder_fd, JOURNAL_TABLE_NAMES[table], O_RDONLY);

	int state = openat(folder_fd, "state", O_RDONLY | O_CLOEXEC);

	journal->damaged = !journal_read_state(&journal->state, state) || !was_kept_whole(journal);
	close(state);
	close(folder_fd);
}

void journal_close(struct journal *journal)
{
	for (int table = 0; table < JOURNAL_TABLES; table++)
		journal_table_close(&journal->tables[table]);
}

bool journal_is_complete_since(const struct journal *journal, int64_t time)
{
	return !journal->damaged && time > journal->state.lost;
}

int64_t journal_set_mark(const char *folder)
{
	char *path = xasprintf("%s/state", folder);
	int fd = open(path, O_RDWR | O_CLOEXEC);
	struct journal_state state;
	int64_t mark = 0;

	if (flock(fd, LOCK_EX) == 0 && journal_read_state(&state, fd)) {
		mark = MAX(journal_now(), MAX(state.mark, state.lost) + 1);
		if (pwrite(fd, &mark, sizeof(mark), offsetof(struct journal_state, mark)) != sizeof(mark))
			mark = 0;
	}
	close(fd);
	free(path);
	return mark;
}

size_t journal_bucket_offset(const struct journal *journal, const void *key, size_t length)
{
	return journal_hash(journal->state.seed, key, length) % JOURNAL_BUCKETS * sizeof(uint32_t);
}

const char *journal_key(const struct journal_record *record)
{
	return (const char *)(record + 1);
}

size_t journal_record_bytes(size_t key_length)
{
	return roundup(sizeof(struct journal_record) + key_length, sizeof(int64_t));
}

static bool reaches(struct journal_table *table, size_t end)
{
	if (end > table->length)
		measure(table);
	return end <= table->length;
}

/* NULL unless a whole record lies there. */
static const struct journal_record *record_at(struct journal_table *table, size_t offset)
{
	if (offset < JOURNAL_RECORDS_START || offset % sizeof(int64_t) ||
	    !reaches(table, offset + sizeof(struct journal_record)))
		return NULL;

	const struct journal_record *record = (const void *)(table->bytes + offset);
	size_t length = record->key_length;

	if (length == 0 || !reaches(table, offset + journal_record_bytes(length)))
		return NULL;
	if (*journal_key(record) ? journal_key(record)[length - 1] != '\0'
	                         : length != sizeof(struct journal_inode))
		return NULL;
	return record;
}

const struct journal_record *journal_find_in(struct journal *journal, int index, const void *key,
                                             size_t length)
{
	struct journal_table *table = &journal->tables[index];

	if (table->fd < 0 || !reaches(table, JOURNAL_RECORDS_START))
		return NULL;

	uint32_t offset = *(const uint32_t *)(table->bytes + journal_bucket_offset(journal, key, length));

	while (offset) {
		const struct journal_record *record = record_at(table, offset);

		if (!record || record->next >= offset) {
			journal->damaged = true;
			break;
		}
		if (record->key_length == length && memcmp(journal_key(record), key, length) == 0)
			return record;
		offset = record->next;
	}
	return NULL;
}

static const struct journal_record *find(struct journal *journal, const void *key, size_t length)
{
	const struct journal_record *record = journal_find_in(journal, JOURNAL_CURRENT, key, length);

	if (!record)
		record = journal_find_in(journal, JOURNAL_PREVIOUS, key, length);
	return record && record->guest ? record : NULL;
}

const struct journal_record *journal_of_path(struct journal *journal, const char *path)
{
	return find(journal, path, strlen(path) + 1);
}

const struct journal_record *journal_of_file(struct journal *journal, const struct journal_file *file)
{
	return file->exists ? find(journal, &file->inode, sizeof(file->inode)) : NULL;
}

bool journal_moved_above(struct journal *journal, const char *path, int64_t mark)
{
	char *folder = xstrdup(path);
	bool moved = false;

	for (char *slash; !moved && (slash = strrchr(folder, '/')) && slash > folder;) {
		*slash = '\0';

		const struct journal_record *record = journal_of_path(journal, folder);

		moved = record && record->moved && record->moved >= mark;
	}
	free(folder);
	return moved;
}

static void each_record(struct journal *journal, bool paths, int64_t mark,
                        void (*visit)(void *, const struct journal_record *), void *context)
{
	for (int index = 0; index < JOURNAL_TABLES; index++) {
		struct journal_table *table = &journal->tables[index];
		const struct journal_record *record;

		if (table->fd < 0 || (index == JOURNAL_PREVIOUS && journal->state.retired < mark))
			continue;
		for (size_t at = JOURNAL_RECORDS_START; (record = record_at(table, at));
		     at += journal_record_bytes(record->key_length))
			if (record->guest >= mark && (*journal_key(record) != '\0') == paths &&
			    (index == JOURNAL_CURRENT ||
			     find(journal, journal_key(record), record->key_length) == record))
				visit(context, record);
	}
}

void journal_each_path(struct journal *journal, int64_t mark,
                       void (*visit)(void *context, const struct journal_record *record), void *context)
{
	each_record(journal, true, mark, visit, context);
}

void journal_each_file(struct journal *journal, int64_t mark,
                       void (*visit)(void *context, const struct journal_record *record), void *context)
{
	each_record(journal, false, mark, visit, context);
}
