#include "guard/baseline.h"

#include <dirent.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "common/number.h"
#include "common/util.h"
#include "guard/path.h"

#define BASELINE_FORMAT "aibox-guard-baseline 1"

static struct digest take_digest(struct fields *fields)
{
	const char *text = fields_take(fields);
	size_t length = strspn(text, "0123456789abcdef");
	struct digest digest = {""};

	if (text[length] || (length != 0 && length != sizeof(digest.hex) - 1))
		die("'%s' is damaged", fields->path);
	memcpy(digest.hex, text, length);
	return digest;
}

static void take_state(struct baseline *baseline)
{
	struct fields *fields = &baseline->file;
	struct state state = {.path = fields_take(fields)};

	state.kind = kind_named(fields_take(fields));
	state.mode = (mode_t)number_or(fields_take(fields), UINT_MAX, 0);
	state.content = take_digest(fields);
	state.meaning = take_digest(fields);
	state.alarm = take_digest(fields);
	states_add(&baseline->states, &state);
}

void baseline_load(struct baseline *baseline)
{
	struct fields *fields = &baseline->file;

	*baseline = (struct baseline){0};
	words_start(&baseline->roots);
	words_start(&baseline->watch);
	if (!fields_open(fields, "baseline", BASELINE_FORMAT))
		return;
	for (const char *record; strcmp(record = fields_take(fields), "end") != 0;) {
		if (strcmp(record, "root") == 0)
			words_add(&baseline->roots, fields_take(fields));
		else if (strcmp(record, "watch") == 0)
			words_add(&baseline->watch, fields_take(fields));
		else if (strcmp(record, "file") == 0)
			take_state(baseline);
		else
			die("'%s' is damaged", fields->path);
	}
	states_sort(&baseline->states);
}

void baseline_free(struct baseline *baseline)
{
	free(baseline->file.data);
	free(baseline->roots.at);
	free(baseline->watch.at);
	free(baseline->states.at);
}

bool baseline_covers(const struct baseline *baseline, const struct settings *settings)
{
	for (char **root = settings->roots.at; *root; root++)
		if (!words_holding(&baseline->roots, *root))
			return false;
	for (char **pattern = settings->watch.at; *pattern; pattern++)
		if (!words_have(&baseline->watch, *pattern))
			return false;
	return true;
}

static bool is_first_sight(const struct baseline *baseline, const struct settings *settings,
                           const struct state *state)
{
	if (!words_holding(&baseline->roots, state->path))
		return true;
	return state->kind == KIND_WATCH && !states_find(&baseline->states, state->path) &&
	       rules_classify_whole(state->path, baseline->watch.at) != KIND_WATCH &&
	       rules_classify_whole(state->path, settings->watch.at) == KIND_WATCH;
}

static void put_state(FILE *out, const struct state *state)
{
	field_put(out, "file");
	field_put(out, state->path);
	field_put(out, kinds[state->kind].name);
	field_put_number(out, state->mode);
	field_put(out, state->content.hex);
	field_put(out, state->meaning.hex);
	field_put(out, state->alarm.hex);
}

static void put_words(FILE *out, const char *record, const struct words *words, const struct words *except)
{
	for (char **word = words->at; *word; word++) {
		if (except && words_have(except, *word))
			continue;
		field_put(out, record);
		field_put(out, *word);
	}
}

static void put_states(FILE *out, const struct baseline *baseline, const struct settings *settings,
                       const struct states *present, const struct findings *findings)
{
	for (size_t index = 0; index < present->count; index++) {
		const struct state *state = &present->at[index];
		const struct finding *finding = findings_find(findings, state->path);

		if (!finding || finding->accepted || is_first_sight(baseline, settings, state))
			put_state(out, state);
		else if (finding->before)
			put_state(out, finding->before);
	}
	/* A folder that was moved away or unmounted may come back, and is then compared as before. */
	for (size_t index = 0; index < baseline->states.count; index++) {
		const struct state *state = &baseline->states.at[index];
		const struct finding *finding = findings_find(findings, state->path);

		if (!states_find(present, state->path) && *state->meaning.hex &&
		    !(finding && finding->accepted))
			put_state(out, state);
	}
}

void baseline_update(struct baseline *baseline, const struct settings *settings, const struct states *present,
                     const struct findings *findings)
{
	struct text text;

	text_start(&text);
	field_put(text.stream, BASELINE_FORMAT);
	put_words(text.stream, "root", &baseline->roots, NULL);
	put_words(text.stream, "root", &settings->roots, &baseline->roots);
	put_words(text.stream, "watch", &settings->watch, NULL);
	put_states(text.stream, baseline, settings, present, findings);
	field_put(text.stream, "end");
	text_finish(&text);
	if (text.length != baseline->file.length ||
	    memcmp(text.data, baseline->file.data, text.length) != 0) {
		store_write("baseline", text.data, text.length, true);
		baseline_free(baseline);
		baseline_load(baseline);
	}
	free(text.data);
}

void baseline_cover(struct baseline *baseline, const struct settings *settings, char *folder)
{
	struct text text;

	if (!words_have(&baseline->roots, folder))
		words_add(&baseline->roots, folder);
	text_start(&text);
	field_put(text.stream, BASELINE_FORMAT);
	put_words(text.stream, "root", &baseline->roots, NULL);
	put_words(text.stream, "watch", &settings->watch, NULL);
	for (size_t index = 0; index < baseline->states.count; index++)
		put_state(text.stream, &baseline->states.at[index]);
	field_put(text.stream, "end");
	text_finish(&text);
	store_write("baseline", text.data, text.length, true);
	free(text.data);
}

void baseline_carry(struct baseline *baseline, const struct settings *settings, const char *from, char *to)
{
	struct states earlier = baseline->states;

	baseline->states = (struct states){0};
	for (size_t index = 0; index < earlier.count; index++) {
		struct state state = earlier.at[index];
		const char *rest = path_below(state.path, from);

		/* The old folder's entries stay, so that this can be repeated after an interruption. */
		if (!path_below(state.path, to))
			states_add(&baseline->states, &state);
		if (!rest)
			continue;
		state.path = xasprintf("%s%s", to, rest);
		states_add(&baseline->states, &state);
	}
	free(earlier.at);
	baseline_cover(baseline, settings, to);
}

static int compare_names(const void *first, const void *second)
{
	return strcmp(first, second);
}

void objects_prune(const struct states *accepted, const struct states *present)
{
	size_t count = accepted->count + present->count;
	struct digest *used = xcalloc(count, sizeof(*used));
	DIR *objects = opendir("objects");

	if (!objects)
		die_errno("cannot list 'objects'");
	for (size_t index = 0; index < accepted->count; index++)
		used[index] = accepted->at[index].content;
	for (size_t index = 0; index < present->count; index++)
		used[accepted->count + index] = present->at[index].content;
	qsort(used, count, sizeof(*used), compare_names);
	for (const struct dirent *entry; (entry = readdir(objects));)
		if (*entry->d_name != '.' &&
		    !bsearch(entry->d_name, used, count, sizeof(*used), compare_names))
			unlinkat(dirfd(objects), entry->d_name, 0);
	closedir(objects);
	free(used);
}
