/*
 * Reads, checks and edits aibox's config files for lib/settings/read.sh. It writes no file, and prints
 * either a whole result or a fault.
 */
#include "config/edit.h"
#include "config/quantity.h"
#include "config/render.h"
#include "config/settings.h"
#include "config/words.h"

#include <getopt.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static const char usage[] =
	"[--harnesses A,B] [--presets A,B] [--folder DIR] [--project FILE | --machine FILE] COMMAND\n"
	"  pairs GLOBAL BOX             the settings, as KEY\\0VALUE\\0 and a last \"end\\0\"\n"
	"  json|text GLOBAL BOX [KEY]   the settings, or one of them\n"
	"  shares GLOBAL BOX...         NAME\\0SHARE\\0 for each box that has a share\n"
	"  normalise KEY VALUE...       each canonical value; KEY may also be 'size' or 'duration'\n"
	"  edit GLOBAL BOX set|unset|add|remove KEY [VALUE...]\n"
	"                               the new content of BOX, or of GLOBAL if BOX is empty\n"
	"  given FILE...                the top-level keys that the files set\n"
	"  keys                         every key of the schema\n"
	"With --project, BOX is a workspace's file, and is read over that one.\n"
	"With --machine, BOX is a job's file, and gets only the machine's own keys from the two below it.\n"
	"An empty or missing file has no settings.";

struct request {
	char **words;
	int count;
	const char *folder, *project, *machine;
	struct buffer out;
};

static struct source read_global(const struct request *request)
{
	struct source global = source_read(request->words[1]);

	if ((request->project || request->machine) && *request->words[2]) {
		struct source *project = pool_alloc(sizeof(*project));

		*project = source_read(request->machine ? request->machine : request->project);
		global.project = project;
		global.under_job = request->machine != NULL;
	}
	return global;
}

static struct node *load(const struct request *request)
{
	struct source global = read_global(request), box = source_read(request->words[2]);

	return settings_load(&global, &box);
}

static void print_pairs(struct request *request)
{
	render_pairs(&request->out, load(request), NULL);
	buffer_add_bytes(&request->out, "end", sizeof("end"));
}

static struct node *load_key(const struct request *request)
{
	const char *key = request->words[3];

	if (key)
		schema_at(key, true);
	return node_at(load(request), key);
}

static void print_json(struct request *request)
{
	render_json(&request->out, load_key(request));
}

static void print_text(struct request *request)
{
	const struct node *node = load_key(request);

	if (node)
		render_text(&request->out, node);
}

struct share_search {
	const char *path, *share;
};

static void find_share(void *argument)
{
	struct share_search *search = argument;
	struct source source = source_read(search->path);

	search->share = settings_share(&source, search->share);
}

static void print_shares(struct request *request)
{
	struct share_search global = {request->words[1], "none"};

	attempt(find_share, &global);
	for (int i = 2; i < request->count; i++) {
		struct share_search box = {request->words[i], global.share};
		const char *file = basename(box.path), *name = pool_copy(file, strcspn(file, "."));

		if (!attempt(find_share, &box) || strcmp(box.share, "none") == 0)
			continue;
		buffer_add_bytes(&request->out, name, strlen(name) + 1);
		buffer_add_bytes(&request->out, box.share, strlen(box.share) + 1);
	}
}

static void print_normalised(struct request *request)
{
	/* For the options of other commands, such as --timeout. */
	static const struct field duration = {.read = read_duration, .least = 1, .most = 3650 * 86400};
	static const struct field size = {.read = read_size, .most = 1LL << 50};
	const char *key = request->words[1];
	const struct field *field = strcmp(key, "duration") == 0 ? &duration
	                            : strcmp(key, "size") == 0   ? &size
	                                                         : schema_at(key, true);

	host.folder = request->folder;
	host.typed = true;
	for (int i = 2; i < request->count; i++) {
		const struct node *value = layer_argument(field->shape == SHAPE_LIST ? field->item : field,
		                                          request->words[i], key);

		if (!value)
			fault("the value is empty");
		buffer_add(&request->out, value->text ? value->text : render_inline(value));
		buffer_add(&request->out, "\n");
	}
}

/* Several values stand for a list of them, which could be too long for one argument. */
static const char *edit_value(const struct request *request)
{
	if (request->count <= 6)
		return request->words[5];
	struct node *list = node_new(NODE_LIST);

	for (int i = 5; i < request->count; i++)
		node_append(list, NULL, node_text(request->words[i]));
	return render_inline(list);
}

static void print_edited(struct request *request)
{
	char **words = request->words;
	struct source global = read_global(request);
	struct edit edit = {words[3], words[4], edit_value(request), request->folder, global, NULL, NULL};

	if (!is_choice(edit.action, edit.value ? "set,add,remove" : "unset"))
		die_usage(usage);
	if (*words[2]) {
		edit.file = source_read(words[2]);
		edit.global = &global;
	}
	edit_apply(&edit);
	request->out = source_encode(&edit.file);
	if (edit.warning)
		fprintf(stderr, "%s: %s\n", edit.key, edit.warning);
}

static void list_keys(struct buffer *out, const struct field *field, const char *key)
{
	if (field->item && field->item->fields)
		list_keys(out, field->item, key_join(key, field->shape == SHAPE_NAMED ? "NAME" : "N"));
	for (const struct field *member = field->fields; member && member->name; member++) {
		buffer_add(out, pool_format("%s\n", key_join(key, member->name)));
		list_keys(out, member, key_join(key, member->name));
	}
}

static void print_keys(struct request *request)
{
	list_keys(&request->out, &schema, NULL);
}

static void print_given(struct request *request)
{
	for (int i = 1; i < request->count; i++) {
		struct source source = source_read(request->words[i]);
		const struct node *layer = layer_read(&source);

		for (size_t j = 0; j < layer->count; j++)
			buffer_add(&request->out, pool_format("%s\n", layer->items[j]->name));
	}
}

static void run(void *argument)
{
	static const struct {
		const char *name;
		int least, most;
		void (*print)(struct request *request);
	} commands[] = {
		{"pairs", 3, 3, print_pairs},
		{"json", 3, 4, print_json},
		{"text", 3, 4, print_text},
		{"shares", 2, 1 << 20, print_shares},
		{"normalise", 3, 1 << 20, print_normalised},
		{"edit", 5, 1 << 20, print_edited},
		{"given", 2, 3, print_given},
		{"keys", 1, 1, print_keys},
	};
	struct request *request = argument;

	for (size_t i = 0; i < COUNT_OF(commands); i++) {
		if (request->count >= commands[i].least && request->count <= commands[i].most &&
		    strcmp(request->words[0], commands[i].name) == 0) {
			commands[i].print(request);
			return;
		}
	}
	die_usage(usage);
}

static void read_options(struct request *request, int argc, char **argv)
{
	static const struct option options[] = {
		{"harnesses", required_argument, NULL, 0}, {"presets", required_argument, NULL, 0},
		{"folder", required_argument, NULL, 0},    {"project", required_argument, NULL, 0},
		{"machine", required_argument, NULL, 0},   {0},
	};
	const char **targets[] = {&host.harnesses, &host.presets, &request->folder, &request->project,
	                          &request->machine};
	int found, index;

	while ((found = getopt_long(argc, argv, "+", options, &index)) != -1) {
		if (found != 0)
			die_usage(usage);
		*targets[index] = optarg;
	}
	request->words = argv + optind;
	request->count = argc - optind;
}

int main(int argc, char **argv)
{
	const char *home = getenv("HOME");
	struct request request = {0};

	host = (struct host){home ? home : "~", NULL, "", "", sysconf(_SC_NPROCESSORS_ONLN), false};
	read_options(&request, argc, argv);
	if (!attempt(run, &request)) {
		fprintf(stderr, "%s\n", fault_message);
		return 1;
	}
	if (!write_all(STDOUT_FILENO, request.out.data, request.out.length))
		die_errno("cannot write the result");
	return 0;
}
