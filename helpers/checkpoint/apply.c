#include "checkpoint/apply.h"

#include "checkpoint/database.h"
#include "common/process.h"
#include "common/util.h"

#include <err.h>
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

struct work {
	struct plan *plan;
	const char *share_path;
	char *staging_path;
	struct tree share, staging;
	bool failed;
};

/* Drops a step. These errors mean that the host changed the path since the save: not a failure. */
static void give_up(struct work *work, struct step *step)
{
	if (errno == EEXIST || errno == ENOTEMPTY || errno == ENOTDIR || errno == ENOENT || errno == ELOOP) {
		step_keep(step, KEPT_EDITED);
		return;
	}
	warn("cannot restore '%s'", step->path);
	step_keep(step, KEPT_FAILED);
	work->failed = true;
}

static bool is_saved(struct work *work, struct step *step)
{
	struct entry now;

	if (tree_look(&work->share, step->path, &now) &&
	    same_leaf(&work->share, &now, &work->plan->from.tree, step->from))
		return true;
	step_keep(step, KEPT_EDITED);
	return false;
}

/* A program on the host may have written to a database since the save. */
static void check_databases(struct work *work)
{
	for (size_t i = 0; i < work->plan->count; i++) {
		struct step *step = &work->plan->steps[i];

		if (step->database && entry_is_leaf(step->from) && !is_saved(work, step)) {
			step->edited = true;
			step->forced = false;
		}
	}
	databases_keep_whole(work->plan);
}

static void clear_away(struct work *work, struct step *step)
{
	bool folder = entry_is_folder(step->from);

	if (!step->from || (step->to && folder == entry_is_folder(step->to)) ||
	    (!folder && !is_saved(work, step)))
		return;

	int parent = tree_parent(&work->share, step->path);

	if (parent < 0 || unlinkat(parent, path_name(step->path), folder ? AT_REMOVEDIR : 0) < 0)
		give_up(work, step);
}

/* rename cannot reach a part of the share on another file system or btrfs subvolume. mv can. */
static bool move_across(const struct work *work, const char *path, bool replace)
{
	char *source = xasprintf("%s/%s", work->staging_path, path);
	char *target = xasprintf("%s/%s", work->share_path, path);
	bool moved =
		run_program((const char *[]){"mv", replace ? "-fT" : "-nT", "--", source, target, NULL}) == 0;

	free(source);
	free(target);
	errno = EXDEV;
	return moved;
}

static bool move_in(struct work *work, const struct entry *entry, bool replace)
{
	const char *name = path_name(entry->path);
	int source = tree_parent(&work->staging, entry->path),
	    target = tree_parent(&work->share, entry->path);
	struct entry present;

	if (target < 0)
		return false;
	/* The time comes from the manifest: checkpoints with different times share one saved copy. */
	if (utimensat(source, name, (struct timespec[]){{.tv_nsec = UTIME_OMIT}, entry->mtime},
	              AT_SYMLINK_NOFOLLOW) < 0) {
		errno = EIO;
		return false;
	}
	if (renameat2(source, name, target, name, replace ? 0 : RENAME_NOREPLACE) == 0)
		return true;
	if (errno == EXDEV)
		return move_across(work, entry->path, replace);
	if (errno != EINVAL)
		return false;
	/* Network file systems lack RENAME_NOREPLACE, so look first and then rename. */
	if (tree_look(&work->share, entry->path, &present)) {
		errno = EEXIST;
		return false;
	}
	return renameat(source, name, target, name) == 0;
}

static void put_back(struct work *work, struct step *step)
{
	if (entry_is_leaf(step->to)) {
		bool replace = entry_is_leaf(step->from);

		if ((!replace || is_saved(work, step)) && !move_in(work, step->to, replace))
			give_up(work, step);
	} else if (step->to && !entry_is_folder(step->from)) {
		int parent = tree_parent(&work->share, step->path);

		if (parent < 0 || mkdirat(parent, path_name(step->path), 0700) < 0)
			give_up(work, step);
	}
}

/* Restores a folder's mode and time. An undo sets the time only of folders that it made. */
static void finish_folder(struct work *work, struct step *step)
{
	bool acts = step_acts(step), made = acts && !entry_is_folder(step->from);
	bool timed = made || (!work->plan->run_end && step->inside && !step->blind && !step->kept);
	int folder = acts || timed ? tree_open(&work->share, step->path) : -1;
	struct stat status;

	if (folder < 0)
		return;
	if (fstat(folder, &status) == 0 && S_ISDIR(status.st_mode)) {
		if (acts && fchmod(folder, step->to->mode) < 0)
			give_up(work, step);
		if (timed && !same_time(status.st_mtim, step->to->mtime))
			futimens(folder, (struct timespec[]){{.tv_nsec = UTIME_OMIT}, step->to->mtime});
	}
	close(folder);
}

bool plan_apply(struct plan *plan, const char *share, const char *staging)
{
	struct work work = {plan, share, xasprintf("%s/%s", share, staging), .share = tree_at(share, true)};

	if (plan->from.tree.root < 0 || plan->from.tree.live)
		die("the present state has not been saved");
	work.staging = tree_at(work.staging_path, false);
	check_databases(&work);
	for (size_t i = plan->count; i-- > 1;)
		if (step_acts(&plan->steps[i]))
			clear_away(&work, &plan->steps[i]);
	for (size_t i = 1; i < plan->count; i++)
		if (step_acts(&plan->steps[i]))
			put_back(&work, &plan->steps[i]);
	if (!tree_remove(&work.share, staging))
		warn("cannot remove %s", staging);
	for (size_t i = plan->count; i-- > 0;)
		if (entry_is_folder(plan->steps[i].to))
			finish_folder(&work, &plan->steps[i]);
	free(work.staging_path);
	return !work.failed;
}
