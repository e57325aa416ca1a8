#include "checkpoint/tree.h"

#include "common/util.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <linux/openat2.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

#define BLOCK_BYTES (128 * 1024)

struct tree tree_at(const char *root, bool live)
{
	struct tree tree = {.root = open(root, O_PATH | O_DIRECTORY | O_CLOEXEC), .live = live, .parent = -1};

	if (tree.root < 0 && (live || errno != ENOENT))
		die_errno("cannot open %s", root);
	return tree;
}

struct tree *tree_holding(struct tree *tree, const struct entry *entry)
{
	return tree->base && entry->flags & ENTRY_IN_BASE ? tree->base : tree;
}

static int open_folder(const struct tree *tree, const char *path, unsigned access)
{
	struct open_how how = {.flags = access | O_DIRECTORY | O_CLOEXEC,
	                       .resolve = RESOLVE_BENEATH | RESOLVE_NO_SYMLINKS};

	return (int)syscall(SYS_openat2, tree->root, *path ? path : ".", &how, sizeof(how));
}

int tree_open_folder(const struct tree *tree, const char *path)
{
	return open_folder(tree, path, O_RDONLY);
}

int tree_parent(struct tree *tree, const char *path)
{
	size_t length = (size_t)(path_name(path) - path);

	if (tree->parent >= 0 && strncmp(tree->parent_path, path, length) == 0 && !tree->parent_path[length])
		return tree->parent;
	if (tree->parent >= 0)
		close(tree->parent);
	free(tree->parent_path);
	tree->parent_path = xasprintf("%.*s", (int)length, path);
	tree->parent = open_folder(tree, tree->parent_path, O_PATH);
	return tree->parent;
}

int tree_open(struct tree *tree, const char *path)
{
	int parent = tree_parent(tree, path);

	if (parent < 0)
		return -1;
	return openat(parent, *path ? path_name(path) : ".", O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
}

bool tree_look(struct tree *tree, const char *path, struct entry *entry)
{
	struct stat status;
	int parent = tree_parent(tree, path);

	if (parent < 0 || fstatat(parent, path_name(path), &status, AT_SYMLINK_NOFOLLOW | AT_EMPTY_PATH) < 0)
		return false;
	*entry = entry_from_stat(path, &status);
	return true;
}

bool tree_unchanged(struct tree *tree, const struct entry *entry)
{
	struct entry now;

	return tree_look(tree, entry->path, &now) && entry_same_identity(&now, entry);
}

bool tree_has_copy(struct tree *tree, const struct entry *entry)
{
	struct entry copy;

	return tree_look(tree_holding(tree, entry), entry->path, &copy) && copy.kind == entry->kind &&
	       (copy.kind != KIND_FILE || copy.size == entry->size);
}

char *tree_read(struct tree *tree, const struct entry *entry, long long limit)
{
	int file = entry_is(entry, KIND_FILE) && entry->size <= limit
	                   ? tree_open(tree_holding(tree, entry), entry->path)
	                   : -1;

	if (file < 0)
		return NULL;

	char *bytes = xcalloc((size_t)entry->size + 1, 1);
	bool whole = read(file, bytes, (size_t)entry->size) == entry->size;

	close(file);
	if (whole)
		return bytes;
	free(bytes);
	return NULL;
}

static bool remove_at(int parent, const char *name)
{
	if (unlinkat(parent, name, 0) == 0 || errno == ENOENT)
		return true;
	if (errno != EISDIR)
		return false;

	DIR *folder = fdopendir(openat(parent, name, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC));

	if (!folder)
		return false;
	for (const struct dirent *child; (child = readdir(folder));)
		if (path_is_plain(child->d_name))
			remove_at(dirfd(folder), child->d_name);
	closedir(folder);
	return unlinkat(parent, name, AT_REMOVEDIR) == 0;
}

bool tree_remove(struct tree *tree, const char *path)
{
	int parent = tree_parent(tree, path);

	return parent < 0 ? errno == ENOENT : remove_at(parent, path_name(path));
}

static bool same_bytes(int a, int b, long long size)
{
	static char a_block[BLOCK_BYTES], b_block[BLOCK_BYTES];
	struct stat a_status, b_status;

	if (fstat(a, &a_status) < 0 || fstat(b, &b_status) < 0 || a_status.st_size != size ||
	    b_status.st_size != size)
		return false;
	if (a_status.st_dev == b_status.st_dev && a_status.st_ino == b_status.st_ino)
		return true;
	for (ssize_t count; size > 0; size -= count) {
		count = read(a, a_block, sizeof(a_block));
		if (count <= 0 || read(b, b_block, (size_t)count) != count ||
		    memcmp(a_block, b_block, (size_t)count) != 0)
			return false;
	}
	return true;
}

/* Checks the open file after it was read, since a guest can swap a name and swap it back. */
static bool still_is(const struct tree *tree, int file, const struct entry *entry)
{
	struct stat status;

	if (fstat(file, &status) < 0)
		return false;

	struct entry now = entry_from_stat(entry->path, &status);

	return tree->live ? entry_same_identity(&now, entry) : now.kind == entry->kind;
}

static bool same_target(int a, int b)
{
	char a_target[PATH_MAX], b_target[PATH_MAX];
	ssize_t length = readlinkat(a, "", a_target, sizeof(a_target));

	return length >= 0 && readlinkat(b, "", b_target, sizeof(b_target)) == length &&
	       memcmp(a_target, b_target, (size_t)length) == 0;
}

static int open_leaf(struct tree *tree, const struct entry *entry)
{
	tree = tree_holding(tree, entry);
	if (entry->kind == KIND_FILE)
		return tree_open(tree, entry->path);
	return openat(tree_parent(tree, entry->path), path_name(entry->path),
	              O_PATH | O_NOFOLLOW | O_CLOEXEC);
}

bool same_content(struct tree *a_tree, const struct entry *a, struct tree *b_tree, const struct entry *b)
{
	if (a->kind != b->kind || a->size != b->size)
		return false;

	int a_file = open_leaf(a_tree, a), b_file = open_leaf(b_tree, b);
	bool same = a_file >= 0 && b_file >= 0 &&
	            (a->kind != KIND_FILE || same_bytes(a_file, b_file, a->size)) &&
	            (a->kind != KIND_LINK || same_target(a_file, b_file)) && still_is(a_tree, a_file, a) &&
	            still_is(b_tree, b_file, b);

	if (a_file >= 0)
		close(a_file);
	if (b_file >= 0)
		close(b_file);
	return same;
}

bool same_leaf(struct tree *a_tree, const struct entry *a, struct tree *b_tree, const struct entry *b)
{
	if (!entry_is_leaf(a) || !entry_is_leaf(b) || a->mode != b->mode)
		return false;

	bool settled = !((a->flags | b->flags) & ENTRY_UNSETTLED);

	if (entry_same_identity(a, b) && (settled || a_tree->root < 0 || b_tree->root < 0))
		return true;
	return same_content(a_tree, a, b_tree, b);
}
