#include "checkpoint/scan.h"

#include "checkpoint/tracked.h"
#include "checkpoint/tree.h"
#include "common/util.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

/* A folder past either limit is unsaved. The path leaves room for one more name, and for rsync's prefix. */
#define DEPTH_MAX 200
#define FOLDER_PATH_MAX (PATH_MAX - 2 * NAME_MAX)
#define ENTRIES_MAX 20000000
/* A file changed this recently might change again with the same ctime: some clocks tick every 2 s. */
#define SETTLE_SECONDS 2
/* Enough to use a laptop's cores or to keep a cold disk busy, without taking over a large machine. */
#define THREADS 8

struct walk {
	const struct scan *scan;
	struct tree share;
	time_t settled_before;
	uid_t user;
	gid_t group;
	atomic_size_t count;
};

/* A path that was found. Several threads list folders, so the manifest is put in order afterwards. */
struct node {
	struct entry entry; /* KIND_GONE if it vanished meanwhile */
	struct node *children;
	size_t child_count;
	struct repository *repository; /* if the folder has a .git */
};

/* What a folder passes on to those inside it. */
struct place {
	int depth;
	bool skips_nothing;
	struct repository *repository;
};

static int is_child(const struct dirent *child)
{
	return path_is_plain(child->d_name);
}

static int by_name(const struct dirent **a, const struct dirent **b)
{
	return strcmp((*a)->d_name, (*b)->d_name);
}

static void free_children(struct dirent **children, int count)
{
	for (int i = 0; i < count; i++)
		free(children[i]);
	free(children);
}

static bool exists_at(int folder, const char *path)
{
	struct stat status;

	return fstatat(folder, path, &status, AT_SYMLINK_NOFOLLOW) == 0;
}

/* A folder with a repository in it is never skipped: a project may be called "target". */
static bool holds_repository(int folder)
{
	struct dirent **children = NULL;
	int count = scandirat(folder, ".", &children, is_child, NULL);
	bool found = exists_at(folder, ".git");

	for (int i = 0; i < count && !found; i++) {
		char path[NAME_MAX + sizeof("/.git")];

		snprintf(path, sizeof(path), "%s/.git", children[i]->d_name);
		found = children[i]->d_type != DT_LNK && exists_at(folder, path);
	}
	free_children(children, count);
	return found;
}

static bool has_skip_name(const struct scan *scan, const char *path)
{
	for (size_t i = 0; i < scan->skip_count; i++)
		if (strcmp(path_name(path), scan->skip[i]) == 0)
			return true;
	return false;
}

static bool earlier_was(const struct scan *scan, const char *path, bool (*matches)(const struct entry *))
{
	for (size_t i = 0; i < scan->like_count; i++) {
		/* A search moves the manifest's cursor, so each thread needs its own. */
		struct manifest like = scan->likes[i];

		if (matches(manifest_find(&like, path)))
			return true;
	}
	return false;
}

static bool is_skipped(const struct entry *entry)
{
	return entry_is(entry, KIND_SKIPPED);
}

static bool should_skip(const struct scan *scan, const char *path, int folder, const struct place *place)
{
	if (place->skips_nothing || !has_skip_name(scan, path) || earlier_was(scan, path, entry_is_folder))
		return false;
	if (earlier_was(scan, path, is_skipped))
		return true;
	for (size_t i = 0; i < scan->scopes.count; i++)
		if (path_within(scan->scopes.paths[i], path))
			return false;
	if (place->repository && repository_tracks(place->repository, scan, path))
		return false;
	return !holds_repository(folder);
}

/* In the sandbox the user's own files open whatever their mode. Other owners' files may not. */
static bool readable(const struct walk *walk, int parent, const char *name, const struct stat *status)
{
	if ((status->st_uid == walk->user && status->st_gid == walk->group) ||
	    (!S_ISREG(status->st_mode) && !S_ISDIR(status->st_mode)))
		return true;
	return faccessat(parent, name, S_ISDIR(status->st_mode) ? R_OK | X_OK : R_OK, AT_EACCESS) == 0;
}

/* False if the path has no place in the manifest. */
static bool look(const struct walk *walk, int parent, const char *path, struct entry *entry)
{
	const char *name = *path ? path_name(path) : ".";
	struct stat status = {0};

	if (focus_reach(walk->scan->focus, path) == REACH_OUTSIDE && *path)
		return false;
	if (fstatat(parent, name, &status, AT_SYMLINK_NOFOLLOW) < 0 && errno == ENOENT)
		return false;
	if (scopes_reach(&walk->scan->scopes, path) == REACH_OUTSIDE) {
		if (!S_ISDIR(status.st_mode))
			return false;
		*entry = (struct entry){.path = xstrdup(path), .kind = KIND_OUTSIDE};
		return true;
	}
	*entry = entry_from_stat(xstrdup(path), &status);
	if (!readable(walk, parent, name, &status))
		entry->kind = KIND_UNSAVED;
	if (entry->ctime.tv_sec >= walk->settled_before)
		entry->flags |= ENTRY_UNSETTLED;
	return true;
}

static void list_children(struct walk *walk, struct node *node, int folder)
{
	struct dirent **children = NULL;
	int count = scandirat(folder, ".", &children, is_child, by_name);
	char path[PATH_MAX];

	if (count < 0 && errno != ENOENT)
		die_errno("cannot list '%s'", node->entry.path);
	if (count > 0)
		node->children = xcalloc((size_t)count, sizeof(*node->children));

	char *name = stpcpy(stpcpy(path, node->entry.path), *node->entry.path ? "/" : "");

	for (int i = 0; i < count; i++) {
		stpcpy(name, children[i]->d_name);
		if (strcmp(name, ".git") == 0)
			node->repository = repository_new(&walk->share, node->entry.path);
		if (look(walk, folder, path, &node->children[node->child_count].entry))
			node->child_count++;
	}
	free_children(children, count);
	walk->count += node->child_count;
	if (walk->count > ENTRIES_MAX)
		die("there are more than %d files", ENTRIES_MAX);
}

static void visit_folder(struct walk *walk, struct node *node, struct place place)
{
	const char *path = node->entry.path;
	int folder = tree_open_folder(&walk->share, path);

	if (folder < 0) {
		node->entry.kind = errno == ENOENT ? KIND_GONE : KIND_UNSAVED;
		return;
	}
	/*
	 * Nothing is skipped in .git, where a branch may be called "target". Nor in a folder that has
	 * replaced a file: a restore removes all of that folder, so all of it must be saved.
	 */
	place.skips_nothing |=
		strcmp(path_name(path), ".git") == 0 || earlier_was(walk->scan, path, entry_is_leaf);
	if (should_skip(walk->scan, path, folder, &place))
		node->entry.kind = KIND_SKIPPED;
	else if (place.depth > DEPTH_MAX || strlen(path) > FOLDER_PATH_MAX)
		node->entry.kind = KIND_UNSAVED;
	else
		list_children(walk, node, folder);
	close(folder);
	place.depth++;
	if (node->repository)
		place.repository = node->repository;
	for (size_t i = 0; i < node->child_count; i++) {
		struct node *child = &node->children[i];

		if (entry_is_folder(&child->entry)) {
#pragma omp task
			visit_folder(walk, child, place);
		}
	}
}

/* Moves the node and all below it into the manifest. */
static void gather(struct manifest *found, struct node *node)
{
	if (node->entry.kind == KIND_GONE)
		free((char *)node->entry.path);
	else
		manifest_add(found, node->entry);
	for (size_t i = 0; i < node->child_count; i++)
		gather(found, &node->children[i]);
	free(node->children);
	repository_free(node->repository);
}

struct manifest scan_share(const struct scan *scan)
{
	struct walk walk = {
		scan, tree_at(scan->root, true), time(NULL) - SETTLE_SECONDS, geteuid(), getegid(), 0};
	struct manifest found = {.scopes = scan->scopes};
	struct repository unseen = {.asked = true};
	struct node root = {0};

	if (faccessat(AT_FDCWD, scan->root, R_OK | X_OK, AT_EACCESS) < 0 ||
	    !look(&walk, walk.share.root, "", &root.entry))
		die_errno("cannot read %s", scan->root);
#pragma omp parallel if (!scan->focus) num_threads(THREADS)
#pragma omp single
	visit_folder(&walk, &root, (struct place){.repository = scan->in_repository ? &unseen : NULL});
	gather(&found, &root);
	close(walk.share.root);
	return found;
}
