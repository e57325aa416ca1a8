#include "checkpoint/stored.h"

#include "checkpoint/delta.h"
#include "common/util.h"

#include <stdlib.h>
#include <unistd.h>

static _Noreturn void die_damaged(const char *folder)
{
	die("%s/manifest is missing or damaged, or was written by a newer aibox", folder);
}

static struct tree tree_of(const char *folder)
{
	char *path = xasprintf("%s/tree", folder);
	struct stat status;
	struct tree tree = tree_at(path, lstat(path, &status) == 0 && S_ISLNK(status.st_mode));

	free(path);
	return tree;
}

bool checkpoint_try_open_own(struct checkpoint *checkpoint, const char *folder)
{
	char *manifest = xasprintf("%s/manifest", folder), *authors = xasprintf("%s/authors", folder);
	bool loaded = manifest_try_load(&checkpoint->manifest, manifest);

	manifest_try_load(&checkpoint->authors, authors);
	checkpoint->tree = tree_of(folder);
	free(manifest);
	free(authors);
	return loaded;
}

static void rest_on(struct checkpoint *checkpoint, const struct manifest *base, const char *base_folder)
{
	checkpoint->manifest = delta_apply(base, &checkpoint->manifest);
	checkpoint->tree.base = xcalloc(1, sizeof(struct tree));
	*checkpoint->tree.base = tree_of(base_folder);
}

static bool open_around(struct checkpoint *checkpoint, const char *folder, const struct focus *focus)
{
	if (!checkpoint_try_open_own(checkpoint, folder))
		return false;
	if (!checkpoint->manifest.is_delta)
		return true;

	char *base_folder = delta_base_folder(folder);
	struct manifest base = {0};
	bool loaded = base_folder && delta_load_base(&base, base_folder, focus);

	if (loaded)
		rest_on(checkpoint, &base, base_folder);
	else
		manifest_free(&checkpoint->manifest);
	manifest_free(&base);
	free(base_folder);
	return loaded;
}

bool checkpoint_try_open(struct checkpoint *checkpoint, const char *folder)
{
	return open_around(checkpoint, folder, NULL);
}

struct checkpoint checkpoint_open(const char *folder)
{
	struct checkpoint checkpoint;

	if (!checkpoint_try_open(&checkpoint, folder))
		die_damaged(folder);
	return checkpoint;
}

bool checkpoint_is_sound(const char *folder)
{
	static struct checkpoint checkpoint;

	return open_around(&checkpoint, folder, &(struct focus){0});
}

/* A delta at a run's end has the base of the run's start, or that start as its base. */
void checkpoint_open_run(struct checkpoint *start, const char *start_folder, struct checkpoint *end,
                         const char *end_folder)
{
	char *base_folder = delta_base_folder(end_folder), *start_base = delta_base_folder(start_folder);
	struct focus changed = {0};
	struct manifest base;

	if (!base_folder) {
		*start = checkpoint_open(start_folder);
		*end = checkpoint_open(end_folder);
		free(start_base);
		return;
	}
	*start = (struct checkpoint){.tree = tree_of(base_folder)};
	if (start_base && !checkpoint_try_open_own(start, start_folder))
		die_damaged(start_folder);
	if (!checkpoint_try_open_own(end, end_folder))
		die_damaged(end_folder);
	delta_add_to_focus(&changed, &start->manifest);
	delta_add_to_focus(&changed, &end->manifest);
	focus_sort(&changed);
	if (!delta_load_base(&base, base_folder, &changed))
		die_damaged(base_folder);
	start->manifest.scopes = base.scopes;
	rest_on(start, &base, base_folder);
	rest_on(end, &base, base_folder);
	free(changed.all);
	free(base_folder);
	free(start_base);
}
