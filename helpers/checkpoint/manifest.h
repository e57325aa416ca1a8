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
};

enum entry_flag {
	ENTRY_UNSETTLED = 1, /* changed so lately that a further change might have kept its ctime */
	ENTRY_WANTED = 2,    /* not in the checkpoint's tree yet */
	ENTRY_FRESH = 4,     /* copied for this checkpoint, not shared with an earlier one */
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
};

/* Takes over text, which is from malloc. After a failure the manifest still has to be freed. */
bool manifest_parse(struct manifest *manifest, char *text, size_t length);
/* False if the file is missing, unreadable or damaged, and the manifest is then empty. */
bool manifest_try_load(struct manifest *manifest, const char *file);
/* False if there is no such file. A damaged one is fatal. */
bool manifest_load(struct manifest *manifest, const char *file);
void manifest_free(struct manifest *manifest);
/* Quickest when paths are asked for in order. */
struct entry *manifest_find(struct manifest *manifest, const char *path);

void manifest_write_head(FILE *out, const struct scopes *scopes);
void manifest_write_entry(FILE *out, const struct entry *entry);
void manifest_write_end(FILE *out);

struct entry entry_from_stat(const char *path, const struct stat *status);
bool entry_is(const struct entry *entry, enum kind kind);
bool entry_is_folder(const struct entry *entry);
/* A leaf is anything saved that is not a folder. These three functions accept NULL. */
bool entry_is_leaf(const struct entry *entry);
/* Whether it is the same, unchanged file. A guest can fake size and mtime, but not inode or ctime. */
bool entry_same_identity(const struct entry *a, const struct entry *b);

int path_order(const char *a, const char *b);
bool path_within(const char *path, const char *folder);
const char *path_name(const char *path);
/* Relative, with no empty, "." or ".." part. */
bool path_is_plain(const char *path);

void scopes_add(struct scopes *scopes, const char *path);
enum reach scopes_reach(const struct scopes *scopes, const char *path);
