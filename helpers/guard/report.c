#include "guard/report.h"

#include <jansson.h>
#include <stdlib.h>
#include <string.h>

#include "common/number.h"
#include "common/util.h"
#include "guard/meaning.h"
#include "guard/visible.h"

#define SEEN_FORMAT "aibox-guard-seen 1"
#define DETAIL_LIMIT 20
#define DETAIL_LENGTH 300

enum { HEADER_FIELDS = 3, FIELD_ID = 0, FIELD_SINCE = 1, FIELD_PATH = 6, FINDING_FIELDS = 12 };

static const char *const AUTHORS[] = {"unknown", "box", "host"};

enum rank { RANK_URGENT, RANK_RISKY, RANK_OWN, RANK_COUNT };

static enum rank rank_of(const struct finding *finding)
{
	if (finding->author == AUTHOR_HOST)
		return RANK_OWN;
	return finding->urgent ? RANK_URGENT : RANK_RISKY;
}

static long long modified_ns(const char *path)
{
	struct stat status;

	return stat(path, &status) < 0 ? 0 : status.st_mtim.tv_sec * 1000000000LL + status.st_mtim.tv_nsec;
}

void report_recall_times(struct findings *findings)
{
	bool watcher_newer = modified_ns(SEEN_BY_WATCHER) > modified_ns(SEEN_BY_SCAN);
	struct fields fields;

	if (!fields_open_cache(&fields, watcher_newer ? SEEN_BY_WATCHER : SEEN_BY_SCAN, SEEN_FORMAT))
		return;
	for (int index = 0; index < HEADER_FIELDS && fields_left(&fields); index++)
		fields_take(&fields);
	while (fields_left(&fields)) {
		const char *field[FINDING_FIELDS];

		for (int index = 0; index < FINDING_FIELDS; index++)
			field[index] = fields_left(&fields) ? fields_take(&fields) : "";
		const struct finding *finding = findings_find(findings, field[FIELD_PATH]);

		if (finding && strcmp(finding->id, field[FIELD_ID]) == 0)
			findings->at[finding - findings->at].since =
				number_or(field[FIELD_SINCE], LLONG_MAX, 0);
	}
	free(fields.data);
}

static void put_version(FILE *out, const struct state *state)
{
	if (state)
		fprintf(out, "%06o", state->mode);
	field_put(out, "");
	field_put(out, state ? state->content.hex : "");
}

static void put_finding(FILE *out, const struct finding *finding)
{
	field_put(out, finding->id);
	field_put_number(out, finding->since);
	fputs(finding->urgent ? "true " : "false ", out);
	field_put(out, AUTHORS[finding->author]);
	field_put(out, finding_change(finding));
	field_put(out, kinds[finding->kind].name);
	field_put(out, kinds[finding->kind].reason);
	field_put(out, finding->path);
	write_visible(out, finding->path, strlen(finding->path), AS_WORD);
	field_put(out, "");
	put_version(out, finding->before);
	put_version(out, finding->after);
}

void report_fields(struct text *text, const struct findings *findings, long long scan_seconds)
{
	long long counts[RANK_COUNT] = {0};

	for (size_t index = 0; index < findings->count; index++)
		counts[rank_of(&findings->at[index])]++;
	text_start(text);
	field_put(text->stream, SEEN_FORMAT);
	field_put_number(text->stream, scan_seconds);
	field_put_number(text->stream, counts[RANK_URGENT] + counts[RANK_RISKY]);
	field_put_number(text->stream, counts[RANK_URGENT]);
	for (enum rank rank = 0; rank < RANK_COUNT; rank++)
		for (size_t index = 0; index < findings->count; index++)
			if (rank_of(&findings->at[index]) == rank)
				put_finding(text->stream, &findings->at[index]);
	text_finish(text);
}

/* True if the accepted version can be put back. */
static bool finding_restorable(const struct finding *finding)
{
	if (finding->kind == KIND_UNREADABLE || finding->kind == KIND_GIT_PACKED_REFS)
		return false;
	return !finding->before || *finding->before->content.hex;
}

/* The settings that matter in a stored version, each between two newlines. */
static char *settings_of(const struct state *state)
{
	size_t length;
	char *data = state && *state->content.hex ? object_get(&state->content, &length) : NULL, *lines;
	struct meaning meaning = {0};

	if (!data)
		return xstrdup("\n");
	if (S_ISLNK(state->mode)) {
		char *target = visible_word(data);

		lines = xasprintf("\nlink to %s\n", target);
		free(target);
	} else {
		meaning_read(&meaning, state->kind, state->path, data, length);
		lines = xasprintf("\n%s", meaning.listed.data);
		meaning_free(&meaning);
	}
	free(data);
	return lines;
}

static json_t *shortened(const char *line, size_t length)
{
	if (length <= DETAIL_LENGTH)
		return json_stringn(line, length);
	for (length = DETAIL_LENGTH; (line[length] & 0xc0) == 0x80;)
		length--;
	return json_sprintf("%.*s...", (int)length, line);
}

/* The settings that are new. The diff has the rest. */
static json_t *details_of(const struct finding *finding)
{
	char *before = settings_of(finding->before), *after = settings_of(finding->after);
	size_t before_length = strlen(before), looked_at = 0;
	json_t *details = json_array();

	for (const char *start = after, *end; (end = strchr(start + 1, '\n')); start = end) {
		size_t length = (size_t)(end - start) - 1;

		if (json_array_size(details) == DETAIL_LIMIT || ++looked_at > 50 * (size_t)DETAIL_LIMIT) {
			json_array_append_new(details, json_string("..."));
			break;
		}
		if (start[1] != MEANING_OPAQUE && !memmem(before, before_length, start, length + 2))
			json_array_append_new(details, shortened(start + 1, length));
	}
	free(before);
	free(after);
	return details;
}

static void write_finding_json(FILE *out, const struct finding *finding)
{
	char *path = visible_word(finding->path);
	json_t *object = json_pack("{ss ss ss ss sb ss sI so sb ss}", "id", finding->id, "path", path, "kind",
	                           kinds[finding->kind].name, "change", finding_change(finding), "urgent",
	                           finding->urgent, "reason", kinds[finding->kind].reason, "since",
	                           (json_int_t)finding->since, "details", details_of(finding), "restorable",
	                           finding_restorable(finding), "by", AUTHORS[finding->author]);

	if (!object || json_dumpf(object, out, JSON_COMPACT) < 0)
		die_errno("cannot write a finding");
	json_decref(object);
	free(path);
}

void report_json(FILE *out, const struct findings *findings, long long since, bool with_own)
{
	const char *separator = "";

	fputc('[', out);
	for (enum rank rank = 0; rank < (with_own ? RANK_COUNT : RANK_OWN); rank++) {
		for (size_t index = 0; index < findings->count; index++) {
			if (rank_of(&findings->at[index]) != rank || findings->at[index].since < since)
				continue;
			fputs(separator, out);
			write_finding_json(out, &findings->at[index]);
			separator = ",";
		}
	}
	fputs("]\n", out);
}
