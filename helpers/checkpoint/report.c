#include "checkpoint/report.h"

#include <limits.h>
#include <string.h>

#include "checkpoint/branches.h"
#include "common/utf8.h"

#define UNSAVED_SHOWN 20
#define UNCOVERED_SHOWN 100

void report_string(FILE *out, const char *text)
{
	fputc('"', out);
	for (const unsigned char *next = (const unsigned char *)text; *next;) {
		uint32_t code;
		size_t length = utf8_decode(next, strnlen((const char *)next, UTF8_LONGEST), &code);

		if (length == 0)
			fprintf(out, "\\\\x%02x", *next);
		else if (*next < ' ' || *next == 0x7f || *next == '"' || *next == '\\')
			fprintf(out, "\\u%04x", *next);
		else
			fwrite(next, 1, length, out);
		next += length ? length : 1;
	}
	fputc('"', out);
}

/* Without the prefix, rsync takes a name that starts with "#" or ";" for a comment. */
void report_for_rsync(FILE *out, const char *path)
{
	fprintf(out, "./%s%c", path, '\0');
}

long long report_bytes(const struct manifest *manifest, unsigned flags)
{
	long long bytes = 0;

	for (size_t i = 0; i < manifest->count; i++) {
		const struct entry *entry = &manifest->entries[i];

		if (entry->kind == KIND_FILE && (!flags || entry->flags & flags) &&
		    __builtin_add_overflow(bytes, entry->size, &bytes))
			return LLONG_MAX;
	}
	return bytes;
}

void report_summary(FILE *out, const struct manifest *manifest)
{
	size_t files = 0, skipped = 0, unsaved = 0;

	fputs("{\"unsaved_paths\":[", out);
	for (size_t i = 0; i < manifest->count; i++) {
		const struct entry *entry = &manifest->entries[i];

		files += entry->path && entry_is_leaf(entry);
		skipped += entry->kind == KIND_SKIPPED;
		if (entry->kind != KIND_UNSAVED || ++unsaved > UNSAVED_SHOWN)
			continue;
		fputs(unsaved > 1 ? "," : "", out);
		report_string(out, entry->path);
	}
	fprintf(out, "],\"unsaved\":%zu,\"skipped\":%zu,\"files\":%zu,\"bytes\":%lld,\"added_bytes\":%lld}\n",
	        unsaved, skipped, files, report_bytes(manifest, 0),
	        report_bytes(manifest, ENTRY_FRESH | ENTRY_WANTED));
}

static const char *const CHANGES[] = {NULL, "added", "deleted", "modified", "touched"};
static const char *const REASONS[] = {NULL,     "edited",   "history",   "unsaved", "blocked",
                                      "failed", "database", "work-tree", "damaged", "both"};

static const char *kind_name(enum kind kind)
{
	switch (kind) {
	case KIND_FOLDER:
	case KIND_SKIPPED:
		return "folder";
	case KIND_LINK:
		return "link";
	case KIND_PIPE:
		return "pipe";
	case KIND_SOCKET:
		return "socket";
	default:
		return "file";
	}
}

/* Writes a member of an object, after its first. A NULL value is written as null. */
static void report_member(FILE *out, const char *key, const char *value)
{
	fprintf(out, ",\"%s\":", key);
	if (value)
		report_string(out, value);
	else
		fputs("null", out);
}

/* Opens an array's next object, with its first member. *count is the number written so far. */
static void report_item(FILE *out, size_t *count, const char *key, const char *value)
{
	fprintf(out, "%s{\"%s\":", (*count)++ ? "," : "", key);
	report_string(out, value);
}

static void report_step(FILE *out, size_t *count, const struct step *step)
{
	report_item(out, count, "path", *step->path ? step->path : ".");
	report_member(out, "type", kind_name((step->to ? step->to : step->from)->kind));
	if (step->kept)
		report_member(out, "reason", REASONS[step->kept]);
	else
		report_member(out, "change", CHANGES[step->change]);
	report_member(out, "git", step->git_folder ? step->git_folder->path : NULL);
	fputs(step->forced && !step->kept ? ",\"forced\":true}" : "}", out);
}

static void report_branches(FILE *out, size_t *count, struct plan *plan, struct step *git_folder)
{
	struct branches branches = branches_compare(plan, git_folder);

	for (size_t i = 0; i < branches.count; i++) {
		const struct branch *branch = &branches.all[i];

		if (!branch->moves && !branch->kept)
			continue;
		report_item(out, count, "name", branch->name);
		report_member(out, "git", git_folder->path);
		report_member(out, "from", branch->from);
		report_member(out, "to", branch->to);
		report_member(out, "reason", branch->moves ? NULL : REASONS[branch->kept]);
		fputc('}', out);
	}
	branches_free(&branches);
}

static void report_unknown(FILE *out, struct plan *plan)
{
	size_t count = 0;

	for (size_t i = 0; i < plan->choices.only.count; i++) {
		const char *path = plan->choices.only.paths[i];
		const struct step *step = plan_find(plan, "%s", path);

		if (step ? !step->blind : plan->run_end && manifest_find(&plan->run_end->manifest, path))
			continue;
		fputs(count++ ? "," : "", out);
		report_string(out, path);
	}
}

void report_plan(FILE *out, struct plan *plan)
{
	size_t changes = 0, kept = 0, branches = 0;

	fputs("{\"changes\":[", out);
	for (size_t i = 0; i < plan->count; i++)
		if (step_acts(&plan->steps[i]))
			report_step(out, &changes, &plan->steps[i]);
	fputs("],\"kept\":[", out);
	for (size_t i = 0; i < plan->count; i++)
		if (plan->steps[i].kept)
			report_step(out, &kept, &plan->steps[i]);
	fputs("],\"branches\":[", out);
	for (size_t i = 0; i < plan->count; i++)
		if (plan->steps[i].git_folder == &plan->steps[i])
			report_branches(out, &branches, plan, &plan->steps[i]);
	if (plan->choices.only.count) {
		fputs("],\"unknown\":[", out);
		report_unknown(out, plan);
	}
	fputs("]}\n", out);
}

static const char *why_uncovered(const struct entry *entry)
{
	if (entry_is(entry, KIND_SKIPPED))
		return "skipped";
	if (entry_is(entry, KIND_UNSAVED))
		return "unsaved";
	return entry_is(entry, KIND_OUTSIDE) ? "outside" : NULL;
}

/* An uncovered folder's content was not recorded, so a change shows only in its own entry. */
static enum change uncovered_change(const struct step *step)
{
	if (!step->from)
		return CHANGE_ADDED;
	if (step->to && step->from->kind == KIND_SKIPPED && entry_is_leaf(step->to))
		return CHANGE_DELETED;
	if (step->to)
		return entry_same_identity(step->from, step->to) ? CHANGE_NONE : CHANGE_MODIFIED;
	while (!step->to)
		step = step->parent;
	return why_uncovered(step->to) ? CHANGE_NONE : CHANGE_DELETED;
}

void report_uncovered(FILE *out, const struct plan *plan)
{
	static const enum change order[] = {CHANGE_DELETED, CHANGE_MODIFIED, CHANGE_ADDED, CHANGE_NONE};
	size_t shown = 0, count = 0, gone = 0;

	fputs("{\"paths\":[", out);
	for (size_t pass = 0; pass < COUNT_OF(order); pass++) {
		for (size_t i = 0; i < plan->count; i++) {
			const struct step *step = &plan->steps[i];
			const struct entry *entry = step->from ? step->from : step->to;

			if (!why_uncovered(entry) || uncovered_change(step) != order[pass] ||
			    (entry->kind == KIND_OUTSIDE && order[pass] != CHANGE_DELETED))
				continue;
			gone += order[pass] == CHANGE_DELETED;
			if (++count > UNCOVERED_SHOWN)
				continue;
			report_item(out, &shown, "path", step->path);
			report_member(out, "reason", why_uncovered(entry));
			report_member(out, "change", CHANGES[order[pass]]);
			fputc('}', out);
		}
	}
	fprintf(out, "],\"count\":%zu,\"gone\":%zu}\n", count, gone);
}
