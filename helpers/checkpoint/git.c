#include "checkpoint/git.h"

#include "common/util.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#define INDEX_BYTES_MAX (256 << 20)

/* Offsets from gitformat-index(5), for SHA-1. An index in any other layout counts as changed. */
#define INDEX_HEAD 12
#define INDEX_VERSION 7
#define ENTRY_MODE 24
#define ENTRY_OBJECT 40
#define ENTRY_FLAGS 60
#define ENTRY_NAME 62
#define FLAG_EXTENDED 0x40

static bool has_child(struct manifest *manifest, const char *folder, const char *name)
{
	char *path = xasprintf("%s%s%s", folder, *folder ? "/" : "", name);
	bool found = manifest_find(manifest, path);

	free(path);
	return found;
}

/* A submodule's git folder or a bare repository can have any name, so its content is checked. */
static bool is_git_folder(struct plan *plan, const struct step *step)
{
	if (strcmp(path_name(step->path), ".git") == 0)
		return entry_is_folder(step->from) || entry_is_folder(step->to);
	return entry_is_folder(step->from) && has_child(&plan->from.manifest, step->path, "HEAD") &&
	       has_child(&plan->from.manifest, step->path, "objects");
}

void git_find_folders(struct plan *plan)
{
	for (size_t i = 0; i < plan->count; i++) {
		struct step *step = &plan->steps[i];

		if (is_git_folder(plan, step))
			step->git_folder = step;
		else if (step->parent)
			step->git_folder = step->parent->git_folder;
	}
}

/* part is a path in the step's git folder. */
static bool is_under(const struct step *step, const char *part)
{
	const char *rest = step->path + strlen(step->git_folder->path);

	return path_within(rest + (*rest == '/'), part);
}

static bool is_history(const struct step *step)
{
	static const char *const parts[] = {"HEAD",     "refs",    "packed-refs", "logs",
	                                    "reftable", "shallow", "worktrees"};

	for (size_t i = 0; i < COUNT_OF(parts); i++)
		if (is_under(step, parts[i]))
			return true;
	return false;
}

static bool is_object(const struct step *step)
{
	return (is_under(step, "objects") && !is_under(step, "objects/info")) || is_under(step, "lfs");
}

static bool moves_with_history(const struct step *step)
{
	return is_history(step) || is_under(step, "index");
}

bool git_may_force(const struct step *step)
{
	if (!step->git_folder)
		return true;
	return !step->whole && !is_object(step) && !is_history(step) &&
	       !(step->git_folder->tangled && moves_with_history(step));
}

bool git_is_bookkeeping(const struct step *step)
{
	static const char *const names[] = {"COMMIT_EDITMSG", "FETCH_HEAD", "HEAD", "ORIG_HEAD", "index"};
	const char *name = path_name(step->path), *ending = strrchr(name, '.');

	if (!step->git_folder)
		return false;
	if (is_under(step, "hooks"))
		return ending && strcmp(ending, ".sample") == 0;
	for (size_t i = 0; i < COUNT_OF(names); i++)
		if (strcmp(name, names[i]) == 0)
			return true;
	return is_object(step) || (is_history(step) && !is_under(step, "worktrees"));
}

void git_keep_history(struct plan *plan, struct step *git_folder, enum kept reason)
{
	for (struct step *step = git_folder; plan_within(plan, step, git_folder); step++)
		if (step->git_folder == git_folder && moves_with_history(step))
			step_keep(step, reason);
}

void git_choose_objects(struct plan *plan)
{
	for (size_t i = 0; i < plan->count; i++) {
		struct step *step = &plan->steps[i];

		if (step->git_folder && step->chosen && step_acts(step) && moves_with_history(step))
			step->git_folder->needs_objects = true;
	}
	for (size_t i = 0; i < plan->count; i++) {
		struct step *step = &plan->steps[i];

		if (step->git_folder && step->git_folder->needs_objects && step->to && is_object(step))
			step->chosen = true;
	}
}

static bool host_moved_a_branch(const struct plan *plan, const struct step *git_folder)
{
	for (const struct step *step = git_folder; plan_within(plan, step, git_folder); step++)
		if (step->git_folder == git_folder && step->edited &&
		    (is_under(step, "HEAD") || is_under(step, "refs/heads") || is_under(step, "reftable")))
			return true;
	return false;
}

void git_claim_indexes(struct plan *plan)
{
	for (size_t i = 0; i < plan->count; i++) {
		struct step *step = &plan->steps[i];

		if (step->kept == KEPT_BOTH && step->git_folder &&
		    strcmp(path_name(step->path), "index") == 0 &&
		    !host_moved_a_branch(plan, step->git_folder)) {
			step->kept = KEPT_NOT;
			step->edited = false;
		}
	}
}

static void find_later_work(struct plan *plan)
{
	for (size_t i = plan->count; i-- > 1;) {
		struct step *step = &plan->steps[i];

		step->holds_edits |= step->edited || step->foreign;
		step->parent->holds_edits |= step->holds_edits;
		/* Packing moves every branch into one file, and so hides which of them moved on. */
		if (step->git_folder && step->edited && !step->foreign && is_history(step) &&
		    (step->change != CHANGE_NONE || is_under(step, "packed-refs")))
			step->git_folder->tangled = true;
	}
}

void git_protect_history(struct plan *plan)
{
	find_later_work(plan);
	for (size_t i = 1; i < plan->count; i++) {
		struct step *step = &plan->steps[i];

		if (!step->git_folder)
			continue;
		step->whole = step->parent->whole || (step->git_folder == step && !entry_is_folder(step->to));
		if (step->whole) {
			step->tangled = step->parent->whole ? step->parent->tangled : step->holds_edits;
			if (step->tangled)
				step_keep(step, KEPT_HISTORY);
		} else if (step->change == CHANGE_DELETED && is_object(step)) {
			/* The run's objects stay: later work may need them, and git prunes the rest. */
			step->change = CHANGE_NONE;
			step->kept = KEPT_NOT;
		} else if (step->git_folder->tangled && moves_with_history(step)) {
			step_keep(step, KEPT_HISTORY);
		}
	}
}

/* 0 if the entry is cut short. */
static size_t index_entry_length(const unsigned char *entry, size_t left, bool compressed)
{
	if (left <= ENTRY_NAME)
		return 0;

	size_t length = ENTRY_NAME + (entry[ENTRY_FLAGS] & FLAG_EXTENDED ? 2 : 0);

	/* Version 4 puts a number of any length before the name, and no padding after it. */
	for (bool more = compressed; more && length < left; length++)
		more = entry[length] & 0x80;
	while (length < left && entry[length])
		length++;
	length = compressed ? length + 1 : (length + 8) & ~(size_t)7;
	return length <= left ? length : 0;
}

bool git_same_index(const unsigned char *a, size_t a_length, const unsigned char *b, size_t b_length)
{
	size_t length = MIN(a_length, b_length), at = INDEX_HEAD;

	if (length < INDEX_HEAD || memcmp(a, "DIRC", 4) != 0 || memcmp(a, b, INDEX_HEAD) != 0)
		return false;
	for (unsigned left = (unsigned)a[8] << 24 | (unsigned)(a[9] << 16 | a[10] << 8 | a[11]); left;
	     left--) {
		size_t size = index_entry_length(a + at, length - at, a[INDEX_VERSION] == 4);

		if (!size || memcmp(a + at + ENTRY_MODE, b + at + ENTRY_MODE, 4) != 0 ||
		    memcmp(a + at + ENTRY_OBJECT, b + at + ENTRY_OBJECT, size - ENTRY_OBJECT) != 0)
			return false;
		at += size;
	}
	/* A split index ("link") keeps most entries in another file, so it counts as different. */
	return !memmem(a + at, a_length - at, "link", 4) && !memmem(b + at, b_length - at, "link", 4);
}

bool git_same_staging(struct tree *a_tree, const struct entry *a, struct tree *b_tree, const struct entry *b)
{
	if (strcmp(path_name(a->path), "index") != 0 ||
	    (!path_within(a->path, ".git") && !strstr(a->path, "/.git/")))
		return false;

	unsigned char *a_bytes = (unsigned char *)tree_read(a_tree, a, INDEX_BYTES_MAX);
	unsigned char *b_bytes = (unsigned char *)tree_read(b_tree, b, INDEX_BYTES_MAX);
	bool same = a_bytes && b_bytes && git_same_index(a_bytes, (size_t)a->size, b_bytes, (size_t)b->size);

	free(a_bytes);
	free(b_bytes);
	return same;
}
