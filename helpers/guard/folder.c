/* Walks folders that a hostile guest is changing, by descriptor and through no link. */
#include "guard/folder.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "common/util.h"
#include "guard/path.h"

/* Past any of these, the folder is reported as unreadable. */
#define DEPTH_LIMIT 128
#define FOLDER_LIMIT 2000000
#define ITEM_LIMIT 50000

/* One folder while it is open. */
struct visit {
	struct scan *scan;
	struct folder *folder;
	int fd;
	const char *path;
	unsigned depth;
	struct leads leads; /* those at or below it; the strings are borrowed */
	struct folder **found;
	size_t found_count, found_size;
	bool incomplete;
};

struct folder *folder_new(struct scan *scan, struct folder *parent, const char *name)
{
	struct folder *folder = xcalloc(1, sizeof(*folder) + strlen(name) + 1);

	memcpy(folder->name, name, strlen(name) + 1);
	folder->parent = parent;
	folder->stale = true;
	scan->folder_count++;
	return folder;
}

static void free_items(struct item *items)
{
	for (struct item *next; items; items = next) {
		next = items->next;
		item_free(items);
	}
}

/* Takes a folder's items out before a rescan. Freeing them later keeps their watches with no gap. */
static struct item *detach_items(struct scan *scan, struct folder *folder)
{
	struct item *items = folder->items;

	for (const struct item *item = items; item; item = item->next)
		scan->item_count--;
	folder->items = NULL;
	return items;
}

static void free_folder(struct scan *scan, struct folder *folder)
{
	for (unsigned index = 0; index < folder->child_count; index++)
		free_folder(scan, folder->children[index]);
	free_items(detach_items(scan, folder));
	watch_clear(&folder->watch);
	free(folder->children);
	free(folder);
	scan->folder_count--;
}

static int compare_folders(const void *first, const void *second)
{
	return strcmp((*(struct folder *const *)first)->name, (*(struct folder *const *)second)->name);
}

static int compare_name(const void *name, const void *folder)
{
	return strcmp(name, (*(struct folder *const *)folder)->name);
}

static struct folder *find_in(struct folder **folders, size_t count, const char *name)
{
	struct folder **found =
		count ? bsearch(name, folders, count, sizeof(struct folder *), compare_name) : NULL;

	return found ? *found : NULL;
}

struct folder *folder_child(const struct folder *folder, const char *name)
{
	return find_in(folder->children, folder->child_count, name);
}

void folder_mark_stale(struct folder *folder)
{
	folder->stale = true;
	while ((folder = folder->parent))
		folder->stale_below = true;
}

static void add_item(struct visit *visit, struct item *item)
{
	if (!item)
		return;
	item->next = visit->folder->items;
	visit->folder->items = item;
	visit->folder->unwatched |= item->wants_watch && !item->watch.descriptor;
	visit->scan->item_count++;
}

static bool has_entry(const struct visit *visit, const char *name)
{
	struct stat status;

	return fstatat(visit->fd, name, &status, AT_SYMLINK_NOFOLLOW) == 0;
}

static bool looks_like_git_folder(const struct visit *visit)
{
	return has_entry(visit, "HEAD") &&
	       (has_entry(visit, "commondir") || (has_entry(visit, "objects") && has_entry(visit, "refs")));
}

/*
 * Applies a lead (leads.h) to a path, which inherits the lead's hop count along with its kind. So a link that
 * leads back to itself runs out of hops once nothing else names it.
 */
static void follow_lead(enum kind *kind, unsigned *hops, const struct lead *lead)
{
	enum kind stronger = kind_stronger(*kind, lead->kind);

	if (stronger != *kind || (lead->kind == *kind && lead->hops < *hops))
		*hops = lead->hops;
	*kind = stronger;
}

static struct place find_place(const struct visit *visit)
{
	const struct settings *settings = visit->scan->reading.settings;
	const struct folder *parent = visit->folder->parent;
	const struct place above = parent ? parent->place : (struct place){0};
	const char *name = strrchr(visit->path, '/') + 1;
	struct place place = above;
	bool dot_git = strcasecmp(name, ".git") == 0, git_folder = dot_git || looks_like_git_folder(visit);

	place.kind = dot_git ? KIND_NONE : rules_classify(visit->path, &above, settings->watch.at);
	if (parent && !above.in_dot_git && !kinds[place.kind].unseen && place.kind != KIND_WATCH &&
	    words_have(&settings->skip, name)) {
		place.in_dependencies = true;
		place.kind = KIND_NONE;
	}
	if (place.kind != above.kind || place.kind == KIND_NONE)
		place.hops = 0;
	/* A repository is no dependency: a project may be called "target", or lie in such a folder. */
	if (place.in_dependencies && has_entry(visit, ".git"))
		place.in_dependencies = false;
	for (const struct lead *lead = visit->leads.at; lead < visit->leads.at + visit->leads.count; lead++) {
		if (strcmp(lead->path, visit->path) != 0)
			continue;
		if (lead->kind == KIND_GIT_POINTER)
			git_folder = true;
		else
			follow_lead(&place.kind, &place.hops, lead);
	}
	place.in_dot_git |= dot_git;
	/* No rule looks more than three folders up. */
	place.git_folders = (unsigned char)((above.git_folders << 1 | git_folder) & 7);
	return place;
}

static bool same_place(const struct place *first, const struct place *second)
{
	return first->kind == second->kind && first->hops == second->hops &&
	       first->git_folders == second->git_folders && first->in_dot_git == second->in_dot_git &&
	       first->in_dependencies == second->in_dependencies;
}

/* Loose objects' folders hold no settings, so they are scanned only if a lead points there. */
static bool holds_loose_objects(const struct visit *visit, const char *path)
{
	const struct place *place = &visit->folder->place;

	if (!place->in_dot_git || place->git_folders != 2 || place->kind != KIND_NONE ||
	    fnmatch("*/objects/[0-9a-f][0-9a-f]", path, 0) != 0)
		return false;
	for (size_t index = 0; index < visit->leads.count; index++)
		if (path_below(visit->leads.at[index].path, path))
			return false;
	return true;
}

static void note_folder(struct visit *visit, const struct entry *entry)
{
	struct folder *child = folder_child(visit->folder, entry->name);

	if (holds_loose_objects(visit, entry->path))
		return;
	if (!child && (visit->depth >= DEPTH_LIMIT || visit->scan->folder_count >= FOLDER_LIMIT)) {
		visit->incomplete = true;
		return;
	}
	if (!child || child->inode != entry->status.st_ino)
		child = folder_new(visit->scan, visit->folder, entry->name);
	child->inode = entry->status.st_ino;
	/* A folder that could not be opened has no watch, so it is tried again at each scan. */
	child->stale |= child->items && child->items->state.kind == KIND_UNREADABLE;
	if (visit->found_count == visit->found_size) {
		visit->found_size = visit->found_size * 2 + 1;
		visit->found = xreallocarray(visit->found, visit->found_size, sizeof(struct folder *));
	}
	visit->found[visit->found_count++] = child;
}

static void classify(const struct visit *visit, struct entry *entry)
{
	const struct place *place = &visit->folder->place;

	entry->kind = rules_classify(entry->path, place, visit->scan->reading.settings->watch.at);
	entry->hops = entry->kind == place->kind ? place->hops : 0;
	entry->git_folder = place->git_folders & 1 ? visit->path : "";
	for (size_t index = visit->leads.count; index-- > 0;) {
		const struct lead *lead = &visit->leads.at[index];

		if (strcmp(lead->path, entry->path) != 0)
			continue;
		follow_lead(&entry->kind, &entry->hops, lead);
		if (!(place->git_folders & 1))
			entry->git_folder = lead->git_folder;
	}
	if (entry->kind == KIND_NONE && place->git_folders & 1 && !place->in_dot_git &&
	    strcmp(entry->name, "HEAD") == 0)
		entry->kind = KIND_BARE_REPOSITORY;
	if (entry->kind == KIND_NONE && S_ISREG(entry->status.st_mode) &&
	    entry->status.st_mode & (S_ISUID | S_ISGID))
		entry->kind = KIND_SETUID;
}

static void note_entry(struct visit *visit, const char *name)
{
	char path[PATH_MAX];
	struct entry entry = {.folder = visit->folder, .folder_fd = visit->fd, .path = path, .name = name};
	const struct place *place = &visit->folder->place;

	if (strlen(visit->path) + strlen(name) + 2 > sizeof(path)) {
		visit->incomplete = true;
		return;
	}
	stpcpy(stpcpy(stpcpy(path, visit->path), "/"), name);
	if (fstatat(visit->fd, name, &entry.status, AT_SYMLINK_NOFOLLOW) < 0) {
		visit->incomplete |= errno != ENOENT;
		return;
	}
	if (strcmp(name, ".git") == 0)
		visit->folder->repository = !place->in_dot_git && !place->in_dependencies;
	if (S_ISDIR(entry.status.st_mode)) {
		note_folder(visit, &entry);
		return;
	}
	classify(visit, &entry);
	if (entry.kind != KIND_NONE && visit->scan->item_count >= ITEM_LIMIT)
		visit->incomplete = true;
	else if (S_ISLNK(entry.status.st_mode) && visit->scan->item_count < ITEM_LIMIT)
		add_item(visit, item_of_link(&visit->scan->reading, &entry, place, &visit->leads));
	else if (entry.kind != KIND_NONE)
		add_item(visit, item_of_file(&visit->scan->reading, &entry));
	if (visit->scan->item_count >= ITEM_LIMIT && S_ISLNK(entry.status.st_mode))
		visit->incomplete = true;
}

static void read_entries(struct visit *visit)
{
	DIR *listing = fdopendir(dup(visit->fd));
	const struct dirent *entry;

	if (!listing)
		die_errno("cannot list a folder");
	for (errno = 0; (entry = readdir(listing)); errno = 0)
		if (strcmp(entry->d_name, ".") != 0 && strcmp(entry->d_name, "..") != 0)
			note_entry(visit, entry->d_name);
	visit->incomplete |= errno != 0 && errno != ENOENT;
	closedir(listing);
}

/* A rename during the listing can give one name twice. */
static void drop_repeats(struct visit *visit)
{
	size_t kept = 0;

	for (size_t index = 0; index < visit->found_count; index++) {
		struct folder *child = visit->found[index];

		if (kept == 0 || strcmp(visit->found[kept - 1]->name, child->name) != 0)
			visit->found[kept++] = child;
		else if (child != folder_child(visit->folder, child->name))
			free_folder(visit->scan, child);
	}
	visit->found_count = kept;
}

static void replace_children(struct visit *visit)
{
	struct folder *folder = visit->folder;

	if (visit->found_count)
		qsort(visit->found, visit->found_count, sizeof(struct folder *), compare_folders);
	drop_repeats(visit);
	for (unsigned index = 0; index < folder->child_count; index++) {
		struct folder *old = folder->children[index];

		if (find_in(visit->found, visit->found_count, old->name) != old)
			free_folder(visit->scan, old);
	}
	free(folder->children);
	folder->children = visit->found;
	folder->child_count = (unsigned)visit->found_count;
}

static void select_leads(struct visit *visit)
{
	const struct leads *all = &visit->scan->leads;

	visit->leads.at = xreallocarray(NULL, all->count, sizeof(*all->at));
	for (size_t index = 0; index < all->count; index++)
		if (path_below(all->at[index].path, visit->path))
			visit->leads.at[visit->leads.count++] = all->at[index];
}

static void scan_open_folder(struct visit *visit)
{
	struct folder *folder = visit->folder;
	struct place before = folder->place;
	struct stat status;

	watch_set(&folder->watch, visit->fd, folder, folder->parent && folder->parent->place.in_dependencies);
	folder->unwatched = !folder->watch.descriptor;
	select_leads(visit);
	folder->place = find_place(visit);
	for (unsigned index = 0; !same_place(&before, &folder->place) && index < folder->child_count; index++)
		folder->children[index]->stale = true;
	read_entries(visit);
	if (visit->incomplete && fstat(visit->fd, &status) == 0)
		add_item(visit, item_of_unreadable(visit->path, &status));
	free(visit->leads.at);
}

/* A folder that we cannot list is a finding: git can use one that may only be searched. */
static void note_closed_folder(struct visit *visit, int parent_fd)
{
	const char *name = visit->folder->name;
	struct stat status;
	bool usable = faccessat(parent_fd, name, X_OK, 0) == 0 &&
	              fstatat(parent_fd, name, &status, AT_SYMLINK_NOFOLLOW) == 0;

	add_item(visit, item_of_unreadable(visit->path, usable ? &status : NULL));
}

static void scan_folder(struct visit *visit, int parent_fd, int open_error)
{
	struct folder *folder = visit->folder;
	struct item *old_items = detach_items(visit->scan, folder);

	folder->repository = false;
	/* A missing root has no watched parent to report its return, so it is polled. */
	folder->unwatched = !folder->parent;
	if (visit->fd >= 0)
		scan_open_folder(visit);
	else if (open_error != ENOENT && (!folder->parent || (open_error != ENOTDIR && open_error != ELOOP)))
		note_closed_folder(visit, parent_fd);
	replace_children(visit);
	free_items(old_items);
}

static void refresh(struct scan *scan, struct folder *folder, int parent_fd, const char *path, unsigned depth)
{
	int fd = folder->parent
	                 ? openat(parent_fd, folder->name, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC)
	                 : open_folder(path, O_RDONLY);
	struct visit visit = {.scan = scan, .folder = folder, .fd = fd, .path = path, .depth = depth};

	if (folder->stale || fd < 0)
		scan_folder(&visit, parent_fd, errno);
	folder->stale = folder->stale_below = false;
	for (unsigned index = 0; index < folder->child_count; index++) {
		struct folder *child = folder->children[index];

		if (!child->stale && !child->stale_below)
			continue;
		char *child_path = xasprintf("%s/%s", path, child->name);

		refresh(scan, child, fd, child_path, depth + 1);
		free(child_path);
	}
	if (fd >= 0)
		close(fd);
}

void folder_refresh_root(struct scan *scan, struct folder *root)
{
	if (root->stale || root->stale_below)
		refresh(scan, root, AT_FDCWD, root->name, 0);
}
