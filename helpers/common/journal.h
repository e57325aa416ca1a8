/*
 * The journal: what a box's guest has changed in its folders. The share's daemon writes it
 * (helpers/share-rules), and undo, the receipt and the guard read it. Its folder holds:
 *
 *   state      a struct journal_state
 *   current    a hash table with one record for each path, and one for each file by its inode
 *   previous   the table before that. When "current" is full it takes this place, which bounds the journal
 *
 * A reader divides time by setting a mark, and each record holds the mark that was the newest when the guest
 * last acted. A mark is the time in nanoseconds, but always greater than the one before it, so a clock
 * that steps back hides no change.
 */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define JOURNAL_FORMAT "aibox-journal 1"
#define JOURNAL_PATHS_MAX 1000000
#define JOURNAL_TABLE_BYTES_MAX (256U << 20)
/* A table starts with the offset of each bucket's newest record. The records follow. */
#define JOURNAL_BUCKETS (1U << 17)
#define JOURNAL_RECORDS_START (JOURNAL_BUCKETS * sizeof(uint32_t))

enum { JOURNAL_CURRENT, JOURNAL_PREVIOUS, JOURNAL_TABLES };
extern const char *const JOURNAL_TABLE_NAMES[JOURNAL_TABLES];

struct journal_state {
	char format[sizeof(JOURNAL_FORMAT)];
	uint64_t seed;    /* of the hash, so that a guest cannot choose names that fall in one bucket */
	uint64_t folders; /* a hash of the box's writable folders */
	int64_t mark;
	int64_t lost;    /* changes up to this time may be missing */
	int64_t retired; /* when "previous" stopped being written */
	/* The host's boot ID while a daemon may write. Another boot's ID shows that the host crashed. */
	char open_in[40];
	/* While it is closed, the length of each table, by which one that was cut short shows. */
	uint64_t lengths[JOURNAL_TABLES];
};

struct journal_record {
	uint32_t next; /* in its bucket, and always at a lower offset */
	uint16_t key_length;
	uint8_t exists;         /* a path, after the guest's last change */
	uint8_t has_other_name; /* a file that the guest wrote while another path led to it */
	int64_t guest;          /* the mark at the guest's last change */
	int64_t host;           /* the time of the last change by another that the guest found there */
	union {
		struct {
			int64_t existed; /* the last mark whose first change found something at the path */
			int64_t arrived; /* the mark when the guest found here what it had not left */
			int64_t moved;   /* the mark when a folder last moved from or to the path */
		};
		struct {
			uint64_t stamp;  /* a file's, as the guest left it */
			uint64_t place;  /* a hash of its path then */
			int64_t changed; /* its ctime then */
		};
	};
};

/* The key follows its record. It is an absolute path on the host with its NUL, or a struct journal_inode. */
const char *journal_key(const struct journal_record *record);

/* The time of birth tells a file from a deleted one that had the same number. */
struct journal_inode {
	uint64_t zero, number;
	int64_t born;
};

/* What the journal needs to know of whatever is at a path. */
struct journal_file {
	bool exists, is_folder;
	unsigned links;
	struct journal_inode inode;
	uint64_t stamp; /* a hash of size, mode and mtime */
	int64_t modified, changed;
};

struct journal_table {
	int fd; /* -1 if there is no such table */
	const char *bytes;
	size_t length;
};

struct journal {
	struct journal_state state;
	struct journal_table tables[JOURNAL_TABLES];
	bool damaged;
};

/* A journal that is missing or damaged opens too, and is complete since no time. */
void journal_open(struct journal *journal, const char *folder);
void journal_close(struct journal *journal);
/* Whether it has all changes since then. Ask last, since a look-up can find damage. */
bool journal_is_complete_since(const struct journal *journal, int64_t time);

/* Starts a new span of time, and returns its mark. 0 if there is no journal that can be written. */
int64_t journal_set_mark(const char *folder);

/* These give NULL for what the guest has never changed. */
const struct journal_record *journal_of_path(struct journal *journal, const char *path);
const struct journal_record *journal_of_file(struct journal *journal, const struct journal_file *file);
/* Whether the guest has moved a folder above the path since the mark. */
bool journal_moved_above(struct journal *journal, const char *path, int64_t mark);
/* Each path that the guest has changed since the mark, once. */
void journal_each_path(struct journal *journal, int64_t mark,
                       void (*visit)(void *context, const struct journal_record *record), void *context);
/* The same for files, whose keys are a struct journal_inode. */
void journal_each_file(struct journal *journal, int64_t mark,
                       void (*visit)(void *context, const struct journal_record *record), void *context);

/* Follows no link in the last part. An empty name stands for the descriptor itself. */
struct journal_file journal_look(int folder, const char *name);
/* Whether another has moved the file of that record to this path since the guest left it. */
bool journal_was_moved(const struct journal_record *record, const struct journal_file *file,
                       const char *path);
uint64_t journal_place(const char *path);
uint64_t journal_hash(uint64_t seed, const void *data, size_t length);
int64_t journal_now(void);
/* Read at the first call, so make that before a sandbox is entered. */
const char *journal_boot_id(void);

/* For those who write. */
bool journal_read_state(struct journal_state *state, int fd);
bool journal_table_open(struct journal_table *table, int folder, const char *name, int flags);
void journal_table_close(struct journal_table *table);
size_t journal_bucket_offset(const struct journal *journal, const void *key, size_t length);
size_t journal_record_bytes(size_t key_length);
const struct journal_record *journal_find_in(struct journal *journal, int table, const void *key,
                                             size_t length);
