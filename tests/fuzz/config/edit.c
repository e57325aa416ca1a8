/* The input is three lines (action, key, value), and then a config file's bytes. */
#include "config/edit.h"
#include "config/parse.h"
#include "config/render.h"
#include "config/settings.h"
#include "config/words.h"

#include <assert.h>
#include <stdint.h>
#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

struct trial {
	const char *bytes;
	size_t length;
	struct edit edit;
	struct source original;
	struct node *settings;
};

static const char *take_line(struct trial *trial)
{
	const char *start = trial->bytes, *end = memchr(start, '\n', trial->length);

	if (!end)
		return "";
	trial->length -= (size_t)(end + 1 - start);
	trial->bytes = end + 1;
	return pool_copy(start, (size_t)(end - start));
}

static void load(void *argument)
{
	struct trial *trial = argument;

	trial->original = source_decode("fuzz.yaml", trial->bytes, trial->length);
	trial->settings = settings_load(&trial->original, NULL);
}

static void apply(void *edit)
{
	edit_apply(edit);
}

/* Outside an attempt, a fault ends the program, which the fuzzer reports. */
static void check_round_trips(const struct trial *trial)
{
	struct buffer bytes = source_encode(&trial->original), shown_text = {0}, json = {0};

	assert(bytes.length == trial->length && memcmp(bytes.data, trial->bytes, bytes.length) == 0);
	/* What is shown hides a password, and so cannot give it back. */
	node_remove(trial->settings, node_child(trial->settings, "upstream-proxy"));
	render_json(&json, trial->settings);
	render_text(&shown_text, trial->settings);
	struct source again = source_decode("shown.yaml", shown_text.data, shown_text.length);

	assert(node_equal(trial->settings, settings_load(&again, NULL)));
}

static void blank_out_scalars(char *text, const struct node *node)
{
	if (node->type == NODE_TEXT)
		memset(text + node->start, ' ', node->end - node->start);
	for (size_t i = 0; i < node->count; i++)
		blank_out_scalars(text, node->items[i]);
}

static const char *comments(const struct source *source)
{
	char *text = pool_copy(source->text, strlen(source->text));
	struct buffer all = {0};

	blank_out_scalars(text, parse_yaml(NULL, source->text));
	for (const char *next = text; (next = strchr(next, '#')); next += line_end(next, 0))
		buffer_add_bytes(&all, next, line_end(next, 0));
	return buffer_text(&all);
}

static void check_edit(const struct trial *trial)
{
	struct buffer bytes = source_encode(&trial->edit.file);
	struct edit twice = trial->edit;

	twice.file = source_decode("edited.yaml", buffer_text(&bytes), bytes.length);
	struct node *settings = settings_load(&twice.file, NULL);

	if (trial->settings)
		assert(strcmp(comments(&trial->original), comments(&twice.file)) == 0);
	if (trial->settings && attempt(apply, &twice))
		assert(node_equal(settings, settings_load(&twice.file, NULL)));
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct trial trial = {.bytes = pool_copy((const char *)data, size), .length = size};

	host = (struct host){"/home/ada", NULL, "claude,codex", "apt,npm,pypi", 8, false};
	trial.edit.action = take_line(&trial);
	trial.edit.key = take_line(&trial);
	trial.edit.value = take_line(&trial);
	trial.edit.folder = "/work";
	if (attempt(load, &trial))
		check_round_trips(&trial);
	trial.edit.file = trial.original;
	if (trial.original.text && is_choice(trial.edit.action, "set,unset,add,remove") &&
	    attempt(apply, &trial.edit))
		check_edit(&trial);
	pool_release();
	return 0;
}
