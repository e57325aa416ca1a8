/*
 * What was in a folder at one moment: an entry for each path, with parents before their children. On disk it
 * is a series of records that each end with NUL, since a name may hold any other byte.
 */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdio.h>
#include <sys/stat.h>

enum kind {
	KIND_FOLDER = 'd',
	KIND_FILE = 'f',
	KIND_LINK = 'l',
	KIND_PIPE = 'p',
	KIND_SOCKET = 's',
	KIND_SKIPPED = '-', /* a folder that can be rebuilt */
	KIND_UNSAVED = '!', /* unreadable, too deep, or a device */
	KIND_OUTSIDE = 'o', /* a folder beside the scopes, listed only so that its loss shows */
	KIND_GONE = 'x',    /* only in a delta: the base has this path, and the delta has not */
};

enum entry_flag {
	ENTRY_UNSETTLED = 1, /* changed so lately that a further change might have kept its ctime */
	ENTRY_WANTED = 2,    /* not in the checkpoint's tree yet */
	ENTRY_FRESH = 4,     /* copied for this checkpoint, not shared with an earlier one */
	ENTRY_IN_BASE = 8,   /* never stored: the copy is in the tree of the delta's base */
	ENTRY_BY_HOST = 16,  /* these two are for authors.h */
	ENTRY_BY_BOTH = 32,
};

struct entry {
	const char *path; /* from the root, which is "" */
	enum kind kind;
	unsigned mode, flags;
	long long size;
	unsigned long long inode;
	struct timespec mtime, ctime;
};

/* The paths that a manifest is limited to. With none, it has the whole root. */
struct scopes {
	const char **paths;
	size_t count;
};

enum reach { REACH_OUTSIDE, REACH_ANCESTOR, REACH_INSIDE };

struct manifest {
	struct scopes scopes;
	struct entry *entries;
	size_t count, next;
	char *text;
	bool is_delta; /* see delta.h */
};

/* An entry passes if either function says so. */
struct manifest_filter {
	/* Where this is false for a folder, it must be false for all in that folder, and is not asked. */
	bool (*reaches)(const void *context, const char *path);
	const void *context;
	/* Asked of every other entry. For one inside a folder, the entry's numbers may precede the path. */
	bool (*is_needed_anywhere)(enum kind kind, const char *path);
};

/* Takes over text, which is from malloc. After a failure the manifest still has to be freed. */
bool manifest_parse(struct manifest *manifest, char *text, size_t length);
/* The same for a text that stays the caller's. With a filter, it has only the entries that pass. */
bool manifest_parse_where(struct manifest *manifest, const char *text, size_t length,
                          const struct manifest_filter *filter);
/* False if the file is missing, unreadable or damaged, and the manifest is then empty. */
bool manifest_try_load(struct manifest *manifest, const char *file);
/* False if there is no such file. A damaged one is fatal. */
bool manifest_load(struct manifest *manifest, const char *file);
void manifest_free(struct manifest *manifest);
/* Quickest when paths are asked for in order. */
struct entry *manifest_find(struct manifest *manifest, const char *path);
/* The entry for the path, or else for the nearest folder above it that has one. */
struct entry *manifest_find_nearest(struct manifest *manifest, const char *path);
/* At the end. The path is not copied, and the result lasts until the next call. */
struct entry *manifest_add(struct manifest *manifest, struct entry entry);
/* Leaves out the entries that have no path. */
void manifest_write(FILE *out, const struct manifest *manifest);

struct entry entry_from_stat(const char *path, const struct stat *status);
bool entry_is(const struct entry *entry, enum kind kind);
bool entry_is_folder(const struct entry *entry);
/* A leaf is anything saved that is not a folder. These three functions accept NULL. */
bool entry_is_leaf(const struct entry *entry);
/* Whether it is the same, unchanged file. A guest can fake size and mtime, but not inode or ctime. */
bool entry_same_identity(const struct entry *a, const struct entry *b);

int path_order(const char *a, const char *b);
bool path_within(const char *path, const char *folder);
/* The rest of an absolute path below the root, which is "" for the root itself. NULL if it lies outside. */
const char *path_from(const char *root, const char *path);
const char *path_name(const char *path);
/* Relative, with no empty, "." or ".." part. */
bool path_is_plain(const char *path);

void scopes_add(struct scopes *scopes, const char *path);
enum reach scopes_reach(const struct scopes *scopes, const char *path);
