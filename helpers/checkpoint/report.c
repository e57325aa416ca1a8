#include "checkpoint/report.h"

#include <limits.h>
#include <string.h>

#include "common/utf8.h"

#define UNSAVED_SHOWN 20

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

static void report_step(FILE *out, const struct step *step, const char *key, const char *value)
{
	fputs("{\"path\":", out);
	report_string(out, *step->path ? step->path : ".");
	fprintf(out, ",\"type\":\"%s\",\"%s\":\"%s\",\"git\":",
	        kind_name((step->to ? step->to : step->from)->kind), key, value);
	if (step->git_folder)
		report_string(out, step->git_folder->path);
	fputs(step->git_folder ? "}" : "null}", out);
}

void report_plan(FILE *out, const struct plan *plan)
{
	static const char *const changes[] = {"", "added", "deleted", "modified", "touched"};
	static const char *const reasons[] = {"", "edited", "history", "unsaved", "blocked", "failed"};
	size_t count = 0;

	fputs("{\"changes\":[", out);
	for (size_t i = 0; i < plan->count; i++) {
		if (!step_acts(&plan->steps[i]))
			continue;
		fputs(count++ ? "," : "", out);
		report_step(out, &plan->steps[i], "change", changes[plan->steps[i].change]);
	}
	fputs("],\"kept\":[", out);
	count = 0;
	for (size_t i = 0; i < plan->count; i++) {
		if (plan->steps[i].kept == KEPT_NOT)
			continue;
		fputs(count++ ? "," : "", out);
		report_step(out, &plan->steps[i], "reason", reasons[plan->steps[i].kept]);
	}
	fputs("]}\n", out);
}
