/* Reaching the paths under a root without following a link, since a guest may have planted any. */
#pragma once

#include "checkpoint/manifest.h"

struct tree {
	int root;  /* -1 if only the manifest was kept */
	bool live; /* a share, which may change while it is read */
	int parent;
	char *parent_path;
	struct tree *base; /* of a delta */
};

struct tree tree_at(const char *root, bool live);
/* The tree that has the copy of this entry: the given one, or its base. */
struct tree *tree_holding(struct tree *tree, const struct entry *entry);
/* The folder that holds path, or -1. The descriptor is the tree's, and lasts until the next call. */
int tree_parent(struct tree *tree, const char *path);
/* Opens a folder for listing. Unlike the others, this may be called from several threads. */
int tree_open_folder(const struct tree *tree, const char *path);
/* Opens for reading, and never waits on a pipe. */
int tree_open(struct tree *tree, const char *path);
bool tree_look(struct tree *tree, const char *path, struct entry *entry);
bool tree_unchanged(struct tree *tree, const struct entry *entry);
/* Whether a checkpoint's copy of this leaf is there, at its full length. */
bool tree_has_copy(struct tree *tree, const struct entry *entry);
/* The whole file and a NUL, from malloc. NULL if it is no file, unreadable or over the limit. */
char *tree_read(struct tree *tree, const struct entry *entry, long long limit);
/* Removes a folder's content too. A missing path counts as removed. */
bool tree_remove(struct tree *tree, const char *path);

/* Compares bytes or link targets. False too if either cannot be read, or is no longer its entry. */
bool same_content(struct tree *a_tree, const struct entry *a, struct tree *b_tree, const struct entry *b);
/* Also compares modes. Reads nothing if inode and ctime show one file, unchanged. */
bool same_leaf(struct tree *a_tree, const struct entry *a, struct tree *b_tree, const struct entry *b);
