/* The folders of a share, kept in memory so that a change costs one folder's scan. */
#pragma once

#include "guard/item.h"

struct folder {
	struct folder *parent;
	struct folder **children; /* sorted by name */
	struct item *items;
	struct watch watch;
	ino_t inode;
	unsigned child_count;
	struct place place;
	bool stale, stale_below;
	bool unwatched; /* it, or a watched file in it, has no inotify watch */
	bool repository;
	char name[]; /* of a root, its whole path */
};

struct scan {
	struct reading reading;
	struct leads leads;
	size_t folder_count, item_count;
};

struct folder *folder_new(struct scan *scan, struct folder *parent, const char *name);
struct folder *folder_child(const struct folder *folder, const char *name);
void folder_mark_stale(struct folder *folder);
/* Scan each stale folder from this root down. */
void folder_refresh_root(struct scan *scan, struct folder *root);
