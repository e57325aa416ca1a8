#include "guard/checkouts.h"

#include <stdlib.h>
#include <string.h>

#include "common/util.h"
#include "guard/path.h"

#define POINTER "/.git"
#define CONFIG "/.git/config"
#define WORKTREES "/.git/worktrees/"

/* The state whose path is the first `length` bytes of folder, followed by rest. */
static const struct state *find_at(const struct states *states, const char *folder, size_t length,
                                   const char *rest)
{
	char *path = xasprintf("%.*s%s", (int)length, folder, rest);
	const struct state *state = states_find(states, path);

	free(path);
	return state;
}

static bool same_meaning(const struct state *first, const struct state *second)
{
	return first && first->kind == second->kind && digest_equal(&first->meaning, &second->meaning);
}

void checkouts_start(struct checkouts *checkouts, const struct states *accepted, const struct states *present)
{
	*checkouts = (struct checkouts){accepted, present, .config_count = 0};
	for (size_t index = 0; index < accepted->count && checkouts->config_count < CLONE_SOURCE_LIMIT;
	     index++) {
		const struct state *state = &accepted->at[index];

		if (*state->meaning.hex && ends_with(state->path, CONFIG))
			checkouts->configs[checkouts->config_count++] = state;
	}
}

static bool has_accepted_files(const struct states *accepted, const char *top, size_t length)
{
	char *folder = xasprintf("%.*s/", (int)length, top);
	size_t index = states_position(accepted, folder);
	bool found = index < accepted->count && strncmp(accepted->at[index].path, folder, length + 1) == 0;

	free(folder);
	return found;
}

/* The length of the main worktree's path in a .git file's target. 0 unless git made it so. */
static size_t main_worktree(const struct checkouts *checkouts, const struct state *pointer)
{
	const char *target = pointer->target, *name = target ? strrchr(target, '/') + 1 : NULL;

	if (!target || !S_ISREG(pointer->mode) || *pointer->alarm.hex ||
	    (size_t)(name - target) <= strlen(WORKTREES))
		return 0;
	size_t length = (size_t)(name - target) - strlen(WORKTREES);
	const struct state *common = find_at(checkouts->present, target, strlen(target), "/commondir");

	/* With no commondir, or with another, git would not use the main worktree's settings and hooks. */
	if (strncmp(target + length, WORKTREES, strlen(WORKTREES)) != 0 || !common || *common->meaning.hex)
		return 0;
	return find_at(checkouts->accepted, target, length, CONFIG) ? length : 0;
}

static bool worktree_vouches(const struct checkouts *checkouts, const struct state *pointer,
                             const struct state *file, size_t top)
{
	const struct state *before = states_find(checkouts->accepted, pointer->path);
	size_t source = main_worktree(checkouts, pointer);

	/* A new or changed .git file in a folder that the user knows would redirect their git. */
	if (!source || (before ? !same_meaning(before, pointer)
	                       : has_accepted_files(checkouts->accepted, file->path, top)))
		return false;
	return file == pointer ||
	       same_meaning(find_at(checkouts->accepted, pointer->target, source, file->path + top), file);
}

/* Whether the file was accepted in the source repository: the first `length` bytes of source. */
static bool source_vouches(const struct checkouts *checkouts, const char *source, size_t length,
                           const struct state *file, size_t top)
{
	if (path_below(file->path + top, POINTER))
		return strcmp(file->path + top, CONFIG) == 0;
	return same_meaning(find_at(checkouts->accepted, source, length, file->path + top), file);
}

/*
 * A clone is trusted if its config equals one that the user accepted elsewhere, or if its only setting is an
 * origin that is an accepted repository in the share.
 */
static bool clone_vouches(const struct checkouts *checkouts, const struct state *config,
                          const struct state *file, size_t top)
{
	const char *origin = config->target;

	if (!S_ISREG(config->mode) || has_accepted_files(checkouts->accepted, file->path, top))
		return false;
	if (origin && find_at(checkouts->accepted, origin, strlen(origin), CONFIG) &&
	    find_at(checkouts->present, origin, strlen(origin), CONFIG))
		return source_vouches(checkouts, origin, strlen(origin), file, top);
	for (size_t index = 0; !*config->alarm.hex && index < checkouts->config_count; index++) {
		const struct state *source = checkouts->configs[index];

		if (same_meaning(source, config) &&
		    source_vouches(checkouts, source->path, strlen(source->path) - strlen(CONFIG), file, top))
			return true;
	}
	return false;
}

/* A relative link that leaves its checkout leads elsewhere from a copy, so it is never vouched for. */
static bool link_leaves(const struct state *file, size_t top)
{
	return S_ISLNK(file->mode) && file->target && strncmp(file->target, file->path, top + 1) != 0;
}

bool checkouts_vouch_for(const struct checkouts *checkouts, const struct state *file)
{
	for (size_t top = strlen(file->path); top-- > 1;) {
		if (file->path[top] != '/')
			continue;
		const struct state *pointer = find_at(checkouts->present, file->path, top, POINTER);
		const struct state *config = find_at(checkouts->present, file->path, top, CONFIG);

		if (!pointer && !config)
			continue;
		if (link_leaves(file, top))
			return false;
		return pointer ? worktree_vouches(checkouts, pointer, file, top)
		               : clone_vouches(checkouts, config, file, top);
	}
	return false;
}
