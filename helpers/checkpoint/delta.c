#include "checkpoint/delta.h"

#include "common/util.h"

#include <fcntl.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

/* Goes through two manifests at once, in their order. */
struct pairing {
	const struct manifest *old_side, *now_side;
	size_t old_at, now_at;
	const struct entry *old, *now; /* at the present path. One of them may be NULL */
	const char *path;
};

static bool next_pair(struct pairing *pair)
{
	pair->old = pair->old_at < pair->old_side->count ? &pair->old_side->entries[pair->old_at] : NULL;
	pair->now = pair->now_at < pair->now_side->count ? &pair->now_side->entries[pair->now_at] : NULL;
	if (pair->old && pair->now) {
		int order = path_order(pair->old->path, pair->now->path);

		pair->old = order <= 0 ? pair->old : NULL;
		pair->now = order >= 0 ? pair->now : NULL;
	}
	pair->old_at += pair->old != NULL;
	pair->now_at += pair->now != NULL;
	pair->path = pair->old ? pair->old->path : pair->now ? pair->now->path : NULL;
	return pair->path != NULL;
}

char *delta_base_folder(const char *folder)
{
	char *file = xasprintf("%s/base", folder), *base = NULL;
	size_t length;
	char *id = read_file(file, NAME_MAX, &length);

	if (id && length > 0 && id[length - 1] == '\n')
		id[length - 1] = '\0';
	if (made_of(id, DIGITS "-"))
		base = xasprintf("%s/../%s", folder, id);
	free(id);
	free(file);
	return base;
}

void delta_add_to_focus(struct focus *focus, const struct manifest *manifest)
{
	for (size_t i = 0; manifest->is_delta && i < manifest->count; i++)
		focus_add(focus, manifest->entries[i].path, !entry_is_folder(&manifest->entries[i]));
}

/* Besides the focus, a plan needs what is not covered, and what tells a git folder and its branches. */
static bool is_needed_anywhere(enum kind kind, const char *path)
{
	const char *name = path_name(path);

	return (kind != KIND_FILE && kind != KIND_FOLDER) || strstr(path, "refs") ||
	       strcmp(name, "HEAD") == 0 || strcmp(name, "objects") == 0;
}

static bool is_in_focus(const void *focus, const char *path)
{
	return focus_reach(focus, path) != REACH_OUTSIDE;
}

/* Mapped, since most of it is only passed over. A checkpoint is not written again once it is a base. */
bool delta_load_base(struct manifest *base, const char *folder, const struct focus *focus)
{
	char *file = xasprintf("%s/manifest", folder);
	int fd = open(file, O_RDONLY | O_CLOEXEC);
	off_t length = lseek(fd, 0, SEEK_END);
	const char *text = mmap(NULL, (size_t)length, PROT_READ, MAP_PRIVATE | MAP_POPULATE, fd, 0);
	struct manifest_filter filter = {is_in_focus, focus, is_needed_anywhere};

	*base = (struct manifest){0};
	close(fd);
	free(file);
	return text != MAP_FAILED &&
	       manifest_parse_where(base, text, (size_t)length, focus ? &filter : NULL) && !base->is_delta;
}

struct manifest delta_apply(const struct manifest *base, const struct manifest *delta)
{
	struct manifest whole = {.scopes = delta->scopes};
	const char *ended = NULL; /* the last path below which nothing of the base is left */

	for (struct pairing pair = {.old_side = base, .now_side = delta}; next_pair(&pair);) {
		if (pair.now && !entry_is_folder(pair.now))
			ended = pair.path;
		if (pair.now && pair.now->kind != KIND_GONE)
			manifest_add(&whole, *pair.now);
		else if (!pair.now && !(ended && path_within(pair.path, ended)))
			manifest_add(&whole, *pair.old)->flags =
				(pair.old->flags & ENTRY_UNSETTLED) | ENTRY_IN_BASE;
	}
	return whole;
}

struct manifest delta_splice(const struct manifest *earlier, const struct manifest *found,
                             const struct focus *focus)
{
	struct manifest now = {.scopes = found->scopes};
	const char *ended = NULL;

	for (struct pairing pair = {.old_side = earlier, .now_side = found}; next_pair(&pair);) {
		if (ended && path_within(pair.path, ended))
			continue;
		if (pair.now)
			manifest_add(&now, *pair.now);
		if (!pair.now && focus_reach(focus, pair.path) == REACH_OUTSIDE)
			manifest_add(&now, *pair.old)->flags &= ENTRY_UNSETTLED | ENTRY_IN_BASE;
		else if (!entry_is_folder(pair.now))
			ended = pair.path;
	}
	return now;
}

/* What could not be saved is always named, since each checkpoint warns of it. */
static bool differs(const struct entry *old, const struct entry *now)
{
	if (!old || now->kind == KIND_UNSAVED)
		return true;
	if (now->flags & ENTRY_IN_BASE)
		return false;
	return !entry_same_identity(old, now) || (entry_is_leaf(old) && old->flags & ENTRY_UNSETTLED);
}

struct manifest delta_between(const struct manifest *base, const struct manifest *now)
{
	struct manifest delta = {.scopes = now->scopes, .is_delta = true};
	/* The folders above the present path, of which the first "added" are in the delta. */
	const struct entry *above[PATH_MAX / 2 + 1];
	size_t depth = 0, added = 0;
	const char *ended = NULL;

	for (struct pairing pair = {.old_side = base, .now_side = now}; next_pair(&pair);) {
		if (ended && path_within(pair.path, ended))
			continue;
		while (depth > 0 && !path_within(pair.path, above[depth - 1]->path))
			depth--;
		added = added < depth ? added : depth;
		if (pair.now && pair.now->kind == KIND_FOLDER)
			above[depth++] = pair.now;
		else if (entry_is_folder(pair.old))
			ended = pair.path;
		if (pair.now && *pair.path && !differs(pair.old, pair.now))
			continue;
		while (added < depth)
			manifest_add(&delta, *above[added++])->flags &= ENTRY_UNSETTLED;
		if (!pair.now)
			manifest_add(&delta, (struct entry){.path = pair.path, .kind = KIND_GONE});
		else if (!entry_is_folder(pair.now))
			manifest_add(&delta, *pair.now)->flags &= ENTRY_UNSETTLED;
	}
	return delta;
}
