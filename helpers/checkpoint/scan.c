#include "checkpoint/scan.h"

#include "checkpoint/tracked.h"
#include "common/util.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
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

struct walk {
	const struct scan *scan;
	struct manifest found;
	time_t settled_before;
	uid_t user;
	gid_t group;
	char path[PATH_MAX];
};

/* What a folder passes on to those inside it. */
struct place {
	int depth;
	bool skips_nothing;
	struct repository *repository;
};

static void emit(struct walk *walk, struct entry *entry)
{
	if (walk->found.count == ENTRIES_MAX)
		die("there are more than %d files", ENTRIES_MAX);
	if (entry->ctime.tv_sec >= walk->settled_before)
		entry->flags |= ENTRY_UNSETTLED;
	manifest_add(&walk->found, *entry)->path = xstrdup(entry->path);
}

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

static bool has_skip_name(const struct walk *walk)
{
	for (size_t i = 0; i < walk->scan->skip_count; i++)
		if (strcmp(path_name(walk->path), walk->scan->skip[i]) == 0)
			return true;
	return false;
}

static bool earlier_was(const struct walk *walk, bool (*matches)(const struct entry *))
{
	for (size_t i = 0; i < walk->scan->like_count; i++)
		if (matches(manifest_find(&walk->scan->likes[i], walk->path)))
			return true;
	return false;
}

static bool is_skipped(const struct entry *entry)
{
	return entry_is(entry, KIND_SKIPPED);
}

static bool should_skip(const struct walk *walk, int folder, const struct place *place)
{
	if (place->skips_nothing || !has_skip_name(walk) || earlier_was(walk, entry_is_folder))
		return false;
	if (earlier_was(walk, is_skipped))
		return true;
	for (size_t i = 0; i < walk->scan->scopes.count; i++)
		if (path_within(walk->scan->scopes.paths[i], walk->path))
			return false;
	if (place->repository && repository_tracks(place->repository, walk->scan, walk->path))
		return false;
	return !holds_repository(folder);
}

static void visit(struct walk *walk, int parent, const char *name, struct place place);

static void note_outside(struct walk *walk, int parent, const char *name)
{
	struct stat status;

	if (fstatat(parent, name, &status, AT_SYMLINK_NOFOLLOW) == 0 && S_ISDIR(status.st_mode))
		emit(walk, &(struct entry){.path = walk->path, .kind = KIND_OUTSIDE});
}

static void visit_children(struct walk *walk, int folder, struct place place)
{
	struct dirent **children = NULL;
	int count = scandirat(folder, ".", &children, is_child, by_name);
	size_t length = strlen(walk->path);
	struct repository repository = {.folder = folder, .path_length = length};

	if (count < 0 && errno != ENOENT)
		die_errno("cannot list '%s'", walk->path);
	for (int i = 0; i < count; i++)
		if (strcmp(children[i]->d_name, ".git") == 0)
			place.repository = &repository;
	place.depth++;
	for (int i = 0; i < count; i++) {
		stpcpy(stpcpy(walk->path + length, length ? "/" : ""), children[i]->d_name);
		if (focus_reach(walk->scan->focus, walk->path) == REACH_OUTSIDE)
			continue;
		if (scopes_reach(&walk->scan->scopes, walk->path) != REACH_OUTSIDE)
			visit(walk, folder, children[i]->d_name, place);
		else
			note_outside(walk, folder, children[i]->d_name);
	}
	walk->path[length] = '\0';
	free(repository.tracked);
	free_children(children, count);
}

static void visit_folder(struct walk *walk, int parent, const char *name, struct entry *entry,
                         struct place place)
{
	int folder = openat(parent, name, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);

	if (folder < 0) {
		entry->kind = KIND_UNSAVED;
		if (errno != ENOENT)
			emit(walk, entry);
		return;
	}
	/*
	 * Nothing is skipped in .git, where a branch may be called "target". Nor in a folder that has
	 * replaced a file: a restore removes all of that folder, so all of it must be saved.
	 */
	place.skips_nothing |= strcmp(name, ".git") == 0 || earlier_was(walk, entry_is_leaf);
	if (should_skip(walk, folder, &place))
		entry->kind = KIND_SKIPPED;
	else if (place.depth > DEPTH_MAX || strlen(walk->path) > FOLDER_PATH_MAX)
		entry->kind = KIND_UNSAVED;
	emit(walk, entry);
	if (entry->kind == KIND_FOLDER)
		visit_children(walk, folder, place);
	close(folder);
}

/* In the sandbox the user's own files open whatever their mode. Other owners' files may not. */
static bool readable(const struct walk *walk, int parent, const char *name, const struct stat *status)
{
	if ((status->st_uid == walk->user && status->st_gid == walk->group) ||
	    (!S_ISREG(status->st_mode) && !S_ISDIR(status->st_mode)))
		return true;
	return faccessat(parent, name, S_ISDIR(status->st_mode) ? R_OK | X_OK : R_OK, AT_EACCESS) == 0;
}

static void visit(struct walk *walk, int parent, const char *name, struct place place)
{
	struct stat status = {0};

	if (fstatat(parent, name, &status, AT_SYMLINK_NOFOLLOW) < 0 && errno == ENOENT)
		return;

	struct entry entry = entry_from_stat(walk->path, &status);

	if (!readable(walk, parent, name, &status))
		entry.kind = KIND_UNSAVED;
	if (entry.kind == KIND_FOLDER)
		visit_folder(walk, parent, name, &entry, place);
	else
		emit(walk, &entry);
}

struct manifest scan_share(const struct scan *scan)
{
	struct walk walk = {scan, {.scopes = scan->scopes}, time(NULL) - SETTLE_SECONDS, geteuid(), getegid(),
	                    ""};
	struct repository unseen = {.folder = -1};

	if (faccessat(AT_FDCWD, scan->root, R_OK | X_OK, AT_EACCESS) < 0)
		die_errno("cannot read %s", scan->root);
	visit(&walk, AT_FDCWD, scan->root,
	      (struct place){.repository = scan->in_repository ? &unseen : NULL});
	return walk.found;
}
