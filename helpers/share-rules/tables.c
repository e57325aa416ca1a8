#include "share-rules/tables.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <unistd.h>

#include "share-rules/export.h"

static struct journal journal;
static struct journal_table *const current = &journal.tables[JOURNAL_CURRENT];
static int folder_fd, state_fd;
/* The state as it is on disk, where readers set their marks. */
static const volatile struct journal_state *shared;
/* Where the next record goes. 0 after a failed write, which may have left a part of one. */
static size_t end;
static size_t paths_added;

static bool open_current(void)
{
	end = paths_added = 0;
	if (!journal_table_open(current, folder_fd, JOURNAL_TABLE_NAMES[JOURNAL_CURRENT], O_RDWR | O_CREAT))
		return false;
	if (current->length < JOURNAL_RECORDS_START && ftruncate(current->fd, JOURNAL_RECORDS_START) < 0)
		return false;
	current->length = MAX(current->length, JOURNAL_RECORDS_START);
	end = current->length % sizeof(int64_t) ? 0 : current->length;
	return true;
}

bool tables_start(const char *folder)
{
	folder_fd = open(folder, O_PATH | O_DIRECTORY | O_CLOEXEC);
	state_fd = openat(folder_fd, "state", O_RDWR | O_CLOEXEC);
	if (state_fd < 0 && errno == ENOENT)
		return false;
	shared = mmap(NULL, sizeof(*shared), PROT_READ, MAP_SHARED, state_fd, 0);
	if (shared == MAP_FAILED || !journal_read_state(&journal.state, state_fd)) {
		unlinkat(folder_fd, "state", 0);
		return false;
	}
	journal_table_open(&journal.tables[JOURNAL_PREVIOUS], folder_fd,
	                   JOURNAL_TABLE_NAMES[JOURNAL_PREVIOUS], O_RDONLY);
	open_current();
	return true;
}

int64_t tables_mark(void)
{
	return shared->mark;
}

static bool write_at(int fd, const void *data, size_t length, size_t offset)
{
	return pwrite(fd, data, length, (off_t)offset) == (ssize_t)length;
}

static bool set_time(size_t field, int64_t time)
{
	return write_at(state_fd, &time, sizeof(time), field);
}

static int64_t present(void)
{
	return MAX(journal_now(), shared->mark);
}

/* A full disk may refuse even to overwrite. Without its state, the journal is complete since no time. */
bool tables_note_loss(void)
{
	return set_time(offsetof(struct journal_state, lost), present()) ||
	       unlinkat(folder_fd, "state", 0) == 0 || errno == ENOENT;
}

/* The loss is stated before the previous table goes, so that no reader takes the rest for the whole. */
static bool retire_current(void)
{
	if (current->fd >= 0 && current->length > JOURNAL_RECORDS_START) {
		if (!set_time(offsetof(struct journal_state, lost), MAX(shared->lost, shared->retired)) ||
		    !set_time(offsetof(struct journal_state, retired), present()) ||
		    renameat(folder_fd, JOURNAL_TABLE_NAMES[JOURNAL_CURRENT], folder_fd,
		             JOURNAL_TABLE_NAMES[JOURNAL_PREVIOUS]) < 0)
			return false;
		journal_table_close(&journal.tables[JOURNAL_PREVIOUS]);
		journal.tables[JOURNAL_PREVIOUS] = *current;
	} else {
		journal_table_close(current);
	}
	return open_current();
}

/* The record is written before the bucket points to it, so a reader never meets half of one. */
static bool append(const char *key, size_t length, struct journal_record record)
{
	static char bytes[sizeof(record) + sizeof((struct place){0}.path) + sizeof(int64_t)];
	size_t size = journal_record_bytes(length), bucket = journal_bucket_offset(&journal, key, length);

	if ((!end || end + size > JOURNAL_TABLE_BYTES_MAX || paths_added == JOURNAL_PATHS_MAX) &&
	    !retire_current())
		return false;

	uint32_t offset = (uint32_t)end;

	memcpy(&record.next, current->bytes + bucket, sizeof(record.next));
	memset(bytes, 0, size);
	memcpy(mempcpy(bytes, &record, sizeof(record)), key, length);
	if (!write_at(current->fd, bytes, size, end)) {
		if (ftruncate(current->fd, (off_t)end) < 0)
			end = 0;
		return false;
	}
	current->length = end += size;
	paths_added += *key != '\0';
	return write_at(current->fd, &offset, sizeof(offset), bucket);
}

struct journal_record tables_get(const void *key, size_t length)
{
	for (int table = 0; table < JOURNAL_TABLES; table++) {
		const struct journal_record *found = journal_find_in(&journal, table, key, length);

		if (found)
			return *found;
	}
	return (struct journal_record){0};
}

bool tables_moved_above(const char *path)
{
	return journal_moved_above(&journal, path, shared->mark);
}

bool tables_put(const void *key, size_t length, struct journal_record record)
{
	const struct journal_record *found = journal_find_in(&journal, JOURNAL_CURRENT, key, length);

	record.key_length = (uint16_t)length;
	if (journal.damaged) {
		journal.damaged = false;
		return tables_note_loss();
	}
	if (!found)
		return append(key, length, record) || tables_note_loss();
	record.next = found->next;
	return memcmp(found, &record, sizeof(record)) == 0 ||
	       write_at(current->fd, &record, sizeof(record),
	                (size_t)((const char *)found - current->bytes)) ||
	       tables_note_loss();
}
