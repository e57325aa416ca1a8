/* Reads files that a hostile guest wrote, and may be replacing at this moment. */
#include "guard/item.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "common/util.h"
#include "guard/meaning.h"
#include "guard/path.h"

#define FILE_LIMIT ((size_t)1024 * 1024)
#define PACKED_REFS_LIMIT (32 * FILE_LIMIT)
#define LEADS_OF_ONE_FILE 64

struct referrer {
	struct item *item;
	const struct entry *entry;
	const char *target; /* of a link */
};

static struct item *new_item(const char *path, enum kind kind, mode_t mode)
{
	struct item *item = xcalloc(1, sizeof(*item));

	item->state = (struct state){.path = xstrdup(path), .kind = kind, .mode = mode};
	return item;
}

void item_free(struct item *item)
{
	watch_clear(&item->watch);
	leads_free(&item->leads);
	free(item->state.path);
	free(item->state.target);
	free(item);
}

/* The digest covers only the mode bits that decide whether and how the file runs. */
static struct digest digest_with_mode(const char *data, size_t length, mode_t mode)
{
	if (length == 0)
		return (struct digest){""};
	char *text = xasprintf("%o %s", mode & (S_IFMT | S_ISUID | S_ISGID | S_IXUSR),
	                       digest_of(data, length).hex);
	struct digest digest = digest_of(text, strlen(text));

	free(text);
	return digest;
}

static void judge_whole(struct state *state, const char *text, bool alarming)
{
	state->meaning = digest_with_mode(text, strlen(text), state->mode);
	if (alarming)
		state->alarm = state->meaning;
}

/* Identifies what was not read by inode and ctime, since the guest can fake a size and an mtime. */
static void judge_by_stamp(struct state *state, const struct stat *status, bool alarming)
{
	char *stamp = xasprintf("%llu %lld.%ld", (unsigned long long)status->st_ino,
	                        (long long)status->st_ctim.tv_sec, status->st_ctim.tv_nsec);

	judge_whole(state, stamp, alarming);
	free(stamp);
}

struct item *item_of_unreadable(const char *path, const struct stat *status)
{
	struct item *item = new_item(path, KIND_UNREADABLE, S_IFDIR);

	if (status)
		judge_by_stamp(&item->state, status, true);
	else
		judge_whole(&item->state, "closed", false);
	return item;
}

static void add_lead(const struct referrer *referrer, struct lead lead)
{
	struct item *item = referrer->item;

	lead.git_folder = (char *)referrer->entry->git_folder;
	lead.hops = referrer->entry->hops + 1;
	if (lead.hops <= LEAD_HOP_LIMIT && item->leads.count < LEADS_OF_ONE_FILE &&
	    strlen(lead.path) < PATH_MAX)
		leads_add(&item->leads, &lead);
	free(lead.path);
}

/* Git runs hooks from the top of the worktree, or from a bare repository itself. */
static char *hooks_base(const char *git_folder)
{
	const char *name = strrchr(git_folder, '/');

	return name && strcmp(name, "/.git") == 0 ? path_parent(git_folder) : xstrdup(git_folder);
}

static void refer_from_file(void *context, const char *target, enum kind kind)
{
	const struct referrer *referrer = context;
	const struct entry *entry = referrer->entry;
	char *base = kind == KIND_GIT_HOOK ? hooks_base(entry->git_folder) : path_parent(entry->path);
	const char *home = getenv("HOME");
	struct lead lead = {.kind = kind};

	if (kind != KIND_GIT_POINTER && home && strncmp(target, "~/", 2) == 0) {
		lead.path = path_resolve(home, target + 2);
	} else {
		lead.path = path_resolve(base, target);
		lead.hooks_path = kind == KIND_GIT_HOOK && *target != '/' ? (char *)target : NULL;
		lead.worktree = entry->kind == KIND_GIT_POINTER ? base : NULL;
	}
	add_lead(referrer, lead);
	free(base);
}

static void keep_content(const struct reading *reading, struct state *state, const char *data, size_t length)
{
	state->content = digest_of(data, length);
	if (reading->keep_objects)
		object_put(&state->content, data, length);
}

static bool points_outside(const struct reading *reading, const struct item *item)
{
	return item->state.kind == KIND_GIT_POINTER && item->leads.count == 1 &&
	       !words_holding(&reading->settings->roots, item->leads.at[0].path);
}

static void judge_content(struct reading *reading, struct item *item, const struct entry *entry,
                          const char *data, size_t length)
{
	struct referrer referrer = {.item = item, .entry = entry};
	struct meaning meaning = {.refer = refer_from_file, .context = &referrer};
	struct state *state = &item->state;

	meaning_read(&meaning, state->kind, state->path, data, length);
	state->meaning = digest_with_mode(meaning.listed.data, meaning.listed.length, state->mode);
	state->alarm = digest_with_mode(meaning.alarm.data, meaning.alarm.length, state->mode);
	if (meaning.local_origin && meaning.setting_count == 1)
		state->target = path_resolve("/", meaning.local_origin);
	else if (state->kind == KIND_GIT_POINTER && item->leads.count == 1)
		state->target = xstrdup(item->leads.at[0].path);
	meaning_free(&meaning);
	if (points_outside(reading, item))
		state->alarm = state->meaning;
	if (state->mode & (S_ISUID | S_ISGID))
		judge_whole(state, digest_of(data, length).hex, kinds[state->kind].unseen);
	/* No copy of packed-refs is kept, since restoring an old one would move every branch. */
	if (state->kind != KIND_GIT_PACKED_REFS)
		keep_content(reading, state, data, length);
}

static char *read_content(struct reading *reading, int fd, enum kind kind, off_t size, size_t *length)
{
	size_t limit = kind == KIND_GIT_PACKED_REFS ? PACKED_REFS_LIMIT : FILE_LIMIT;

	if (limit > reading->bytes_left)
		limit = reading->bytes_left;
	if ((size_t)size > limit)
		return NULL;
	char *data = read_limited(fd, limit, length);

	reading->bytes_left -= data ? *length : limit;
	return data;
}

struct item *item_of_file(struct reading *reading, const struct entry *entry)
{
	const int flags = O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_NOCTTY | O_CLOEXEC;
	struct stat status = entry->status;
	int fd = S_ISREG(status.st_mode) ? openat(entry->folder_fd, entry->name, flags) : -1;
	char *data = NULL;
	size_t length;

	if (fd < 0 && S_ISREG(status.st_mode) && errno == ENOENT)
		return NULL;
	struct item *item = new_item(entry->path, entry->kind, status.st_mode);

	if (fd >= 0) {
		/* The watch comes first, so that no write falls between it and the read. */
		item->wants_watch = true;
		watch_set(&item->watch, fd, entry->folder, false);
		if (fstat(fd, &status) == 0 && S_ISREG(status.st_mode))
			data = read_content(reading, fd, entry->kind, status.st_size, &length);
		close(fd);
	}
	if (data)
		judge_content(reading, item, entry, data, length);
	else
		judge_by_stamp(&item->state, &status, kinds[entry->kind].unseen);
	free(data);
	return item;
}

static void refer_from_link(void *context, const char *rest, enum kind kind)
{
	const struct referrer *referrer = context;
	struct state *state = &referrer->item->state;

	state->kind = kind_stronger(state->kind, kind);
	add_lead(referrer, (struct lead){.path = path_resolve(referrer->target, rest), .kind = kind});
}

/* Judges one link by its text alone. In a chain that leaves the share, some link is caught. */
static bool leaves_share(const struct settings *settings, const char *target, const char *resolved)
{
	return path_turns_back(target) || !words_holding(&settings->roots, resolved);
}

struct item *item_of_link(struct reading *reading, const struct entry *entry, const struct place *parent,
                          const struct leads *leads)
{
	char target[PATH_MAX];
	ssize_t length = readlinkat(entry->folder_fd, entry->name, target, sizeof(target) - 1);

	if (length < 0)
		return NULL;
	target[length] = '\0';
	char *folder = path_parent(entry->path), *resolved = path_resolve(folder, target);
	struct item *item = new_item(entry->path, KIND_NONE, entry->status.st_mode);
	struct entry through = *entry;
	struct referrer referrer = {item, &through, resolved};

	if (entry->kind != KIND_NONE)
		refer_from_link(&referrer, "", entry->kind);
	rules_through(entry->path, parent, reading->settings->watch.at, refer_from_link, &referrer);
	for (size_t index = 0; index < leads->count; index++) {
		const char *rest = path_below(leads->at[index].path, entry->path);

		through.git_folder = leads->at[index].git_folder;
		through.hops = leads->at[index].hops;
		if (rest && *rest)
			refer_from_link(&referrer, rest + 1, leads->at[index].kind);
	}
	if (item->state.kind == KIND_NONE && !parent->in_dependencies &&
	    leaves_share(reading->settings, target, resolved))
		item->state.kind = KIND_LINK;
	if (*target != '/')
		item->state.target = xstrdup(path_turns_back(target) ? "" : resolved);
	free(folder);
	free(resolved);
	if (item->state.kind == KIND_NONE) {
		item_free(item);
		return NULL;
	}
	judge_whole(&item->state, target, kinds[item->state.kind].unseen);
	keep_content(reading, &item->state, target, (size_t)length);
	return item;
}
