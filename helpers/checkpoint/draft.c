#include "checkpoint/draft.h"

#include "checkpoint/delta.h"
#include "checkpoint/report.h"
#include "checkpoint/stored.h"
#include "common/util.h"

#include <err.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <linux/fs.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <sys/param.h>
#include <sys/statvfs.h>
#include <unistd.h>

/* Left free for the VM's disk and for everyone else: this much, or a twentieth of a small disk. */
#define RESERVE_BYTES (512ULL << 20)
#define RESERVE_PART 20

/* An earlier checkpoint to hard-link from. If it is damaged, files are copied instead. */
struct source {
	const char *folder; /* NULL once it has been opened */
	struct checkpoint checkpoint;
};

struct draft {
	struct manifest manifest;
	struct tree tree, share;
	struct source *sources;
	size_t source_count;
	bool cannot_clone;
};

static _Noreturn void fail(const char *what, const char *path)
{
	err(errno == ENOSPC || errno == EDQUOT ? EXIT_NO_SPACE : 1, "cannot %s '%s'", what, path);
}

static FILE *create(const char *name)
{
	FILE *file = fopen(name, "we");

	if (!file)
		fail("write", name);
	return file;
}

static void finish(FILE *file, const char *name)
{
	if (ferror(file) || fclose(file) != 0)
		fail("write", name);
}

static void write_summary(const struct manifest *manifest)
{
	FILE *summary = create("summary");

	report_summary(summary, manifest);
	finish(summary, "summary");
}

/* An entry with no path has been dropped. */
static void write_draft(const struct manifest *manifest)
{
	FILE *out = create("manifest"), *wanted = create("wanted");

	manifest_write(out, manifest);
	for (size_t i = 0; i < manifest->count; i++)
		if (manifest->entries[i].flags & ENTRY_WANTED)
			report_for_rsync(wanted, manifest->entries[i].path);
	finish(out, "manifest");
	finish(wanted, "wanted");
	write_summary(manifest);
}

/* Keeps what the pass before stored and is still right, and removes the rest. */
static void keep_from_last_pass(struct draft *draft)
{
	struct manifest last;

	manifest_load(&last, "manifest");
	for (size_t i = 1; i < last.count; i++) {
		const struct entry *old = &last.entries[i];
		struct entry *now = manifest_find(&draft->manifest, old->path);

		if (old->flags & ENTRY_WANTED)
			continue;
		if ((entry_is_folder(old) && entry_is_folder(now)) ||
		    same_leaf(&draft->tree, old, &draft->share, now))
			now->flags = (now->flags & ~(unsigned)ENTRY_WANTED) | (old->flags & ENTRY_FRESH);
		else if (!tree_remove(&draft->tree, old->path) && errno != ENOTDIR)
			fail("remove the copy of", old->path);
	}
	manifest_free(&last);
}

/* What is in a delta differs from a whole checkpoint, so for that only another delta is worth reading. */
static struct checkpoint *open_source(const struct draft *draft, struct source *source)
{
	const char *folder = source->folder;
	char *base = folder ? delta_base_folder(folder) : NULL;
	bool opened = true;

	if (folder && !draft->manifest.is_delta)
		opened = checkpoint_try_open(&source->checkpoint, folder);
	else if (base)
		opened = checkpoint_try_open_own(&source->checkpoint, folder);
	if (!opened)
		warnx("%s/manifest is missing or damaged, so that checkpoint cannot be used", folder);
	source->folder = NULL;
	free(base);
	return &source->checkpoint;
}

/* False if no link is made, as when a file has too many links. The file is then copied. */
static bool link_from_source(struct draft *draft, const struct entry *entry)
{
	for (size_t i = 0; i < draft->source_count; i++) {
		struct checkpoint *source = open_source(draft, &draft->sources[i]);
		const struct entry *copy = manifest_find(&source->manifest, entry->path);
		const char *name = path_name(entry->path);

		if (source->tree.root >= 0 && same_leaf(&source->tree, copy, &draft->share, entry) &&
		    tree_has_copy(&source->tree, copy) &&
		    linkat(tree_parent(tree_holding(&source->tree, copy), entry->path), name,
		           tree_parent(&draft->tree, entry->path), name, 0) == 0)
			return true;
	}
	return false;
}

static bool clone_open_file(struct draft *draft, const struct entry *entry, int source)
{
	int parent = tree_parent(&draft->tree, entry->path);
	int copy = openat(parent, path_name(entry->path), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
	struct stat status;

	if (copy < 0)
		fail("copy", entry->path);

	bool cloned = ioctl(copy, FICLONE, source) == 0;

	draft->cannot_clone = !cloned && (errno == EOPNOTSUPP || errno == EXDEV || errno == ENOTTY);
	if (cloned && fstat(source, &status) == 0) {
		struct entry now = entry_from_stat(entry->path, &status);

		cloned = entry_same_identity(&now, entry) && fchmod(copy, entry->mode) == 0 &&
		         futimens(copy, (struct timespec[]){entry->mtime, entry->mtime}) == 0;
	} else {
		cloned = false;
	}
	close(copy);
	if (!cloned && unlinkat(parent, path_name(entry->path), 0) < 0)
		fail("remove the copy of", entry->path);
	return cloned;
}

static bool clone_from_share(struct draft *draft, struct entry *entry)
{
	int source =
		draft->cannot_clone || entry->kind != KIND_FILE ? -1 : tree_open(&draft->share, entry->path);

	if (source < 0)
		return false;

	bool cloned = clone_open_file(draft, entry, source);

	close(source);
	if (cloned)
		entry->flags |= ENTRY_FRESH;
	return cloned;
}

static bool store(struct draft *draft, struct entry *entry)
{
	if (!entry_is_folder(entry))
		return link_from_source(draft, entry) || clone_from_share(draft, entry);
	/* A folder's real mode is only in the manifest, so that a checkpoint can always be removed. */
	if (mkdirat(tree_parent(&draft->tree, entry->path), path_name(entry->path), 0700) < 0)
		fail("copy", entry->path);
	return true;
}

static bool has_room(const struct draft *draft)
{
	struct statvfs disk;

	if (statvfs(".", &disk) < 0)
		die_errno("cannot measure the free space");

	unsigned long long reserve = MIN(RESERVE_BYTES, disk.f_blocks * disk.f_frsize / RESERVE_PART);
	unsigned long long available = disk.f_bavail * disk.f_frsize;
	long long needed = report_bytes(&draft->manifest, ENTRY_WANTED);

	return needed == 0 || (unsigned long long)needed + reserve <= available;
}

int draft_fill(const char *share, long long limit, char **sources)
{
	struct draft draft = {.share = tree_at(share, true)};
	struct manifest *manifest = &draft.manifest;

	if (!manifest_load(manifest, "scan"))
		die("there is no scan");
	if (limit >= 0 && report_bytes(manifest, 0) > limit) {
		write_summary(manifest);
		return EXIT_OVER_LIMIT;
	}
	if (mkdir("tree", 0700) < 0 && errno != EEXIST)
		fail("make", "tree");
	draft.tree = tree_at("tree", false);
	for (; *sources; sources++) {
		draft.sources = xreallocarray(draft.sources, draft.source_count + 1, sizeof(*draft.sources));
		draft.sources[draft.source_count++] = (struct source){.folder = *sources};
	}
	for (size_t i = 1; i < manifest->count; i++)
		if (entry_is_folder(&manifest->entries[i]) || entry_is_leaf(&manifest->entries[i]))
			manifest->entries[i].flags |= ENTRY_WANTED;
	keep_from_last_pass(&draft);
	for (size_t i = 1; i < manifest->count; i++)
		if (manifest->entries[i].flags & ENTRY_WANTED && store(&draft, &manifest->entries[i]))
			manifest->entries[i].flags &= ~(unsigned)ENTRY_WANTED;
	write_draft(manifest);
	return has_room(&draft) ? 0 : EXIT_NO_SPACE;
}

/*
 * For a copy that still differs in the last pass. The guest is paused, so either the host is changing the
 * file, and the copy is kept as it is, or the file cannot be copied, and is marked unsaved.
 */
static void settle_for(struct draft *draft, struct entry *entry, const struct entry *copy)
{
	struct entry now;

	if (copy && entry_is_leaf(copy) && !tree_unchanged(&draft->share, entry)) {
		*entry = *copy;
		entry->flags = ENTRY_UNSETTLED | ENTRY_FRESH;
		return;
	}
	if (!tree_remove(&draft->tree, entry->path))
		fail("remove the copy of", entry->path);
	if (tree_look(&draft->share, entry->path, &now))
		*entry = (struct entry){.path = entry->path, .kind = KIND_UNSAVED};
	else if (draft->manifest.is_delta)
		*entry = (struct entry){.path = entry->path, .kind = KIND_GONE};
	else
		*entry = (struct entry){0};
}

void draft_seal(const char *share, bool last)
{
	static struct checkpoint stored;

	if (!checkpoint_try_open_own(&stored, "."))
		die("the draft's manifest is damaged");

	struct draft draft = {
		.manifest = stored.manifest, .tree = stored.tree, .share = tree_at(share, true)};

	for (size_t i = 0; i < draft.manifest.count; i++) {
		struct entry *entry = &draft.manifest.entries[i], copy;

		if (!(entry->flags & ENTRY_WANTED))
			continue;

		bool copied = tree_look(&draft.tree, entry->path, &copy);

		if (copied && copy.mode == entry->mode &&
		    same_content(&draft.share, entry, &draft.tree, &copy))
			entry->flags ^= ENTRY_WANTED | ENTRY_FRESH;
		else if (last)
			settle_for(&draft, entry, copied ? &copy : NULL);
		else if (!tree_remove(&draft.tree, entry->path))
			fail("remove the copy of", entry->path);
	}
	write_draft(&draft.manifest);
}
