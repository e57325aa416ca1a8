/*
 * Compares the files that a host runs without asking with the versions that the user accepted.
 * Everything in a share is a hostile guest's. lib/guard/scan.sh is the only caller, and holds a lock
 * around every action that changes the guard's folder (store.h).
 */
#include <err.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "common/confine.h"
#include "common/journal.h"
#include "common/number.h"
#include "common/util.h"
#include "guard/authors.h"
#include "guard/baseline.h"
#include "guard/live.h"
#include "guard/report.h"
#include "guard/restore.h"
#include "guard/sandbox.h"
#include "guard/visible.h"

static const char usage[] = "scan FOLDER SINCE [own] | adopt FOLDER | accept FOLDER <IDS | watch FOLDER | "
			    "roots FOLDER | cover FOLDER ROOT | carry FOLDER FROM TO | "
			    "restore FOLDER PATH SAVED | classify [WATCH...] <PATHS | visible";

static const char *store_folder;
static struct settings settings;
static struct baseline baseline;
static struct tree tree;

static void put_repository(void *out, struct folder *folder)
{
	if (!folder->repository)
		return;
	char *path = folder_path(folder), *shown = visible_word(path);

	field_put(out, path);
	field_put(out, shown);
	field_put(out, words_holding(&baseline.roots, path) ? "known" : "first-sight");
	free(path);
	free(shown);
}

static void write_repositories(void)
{
	struct text text;

	text_start(&text);
	field_put(text.stream, "aibox-guard-repositories 1");
	tree_visit(&tree, put_repository, text.stream);
	text_finish(&text);
	store_write("seen/repositories", text.data, text.length, false);
	free(text.data);
}

/* An ID that matches no finding is ignored: the version that the user saw is gone. */
static void mark_accepted(struct findings *findings, FILE *in)
{
	static struct words ids;
	char *line = NULL;
	size_t size;

	words_start(&ids);
	while (getline(&line, &size, in) > 0)
		words_add(&ids, xasprintf("%.*s", (int)strcspn(line, "\n"), line));
	free(line);
	qsort(ids.at, ids.count, sizeof(char *), compare_strings);
	for (size_t index = 0; index < findings->count; index++) {
		const char *id = findings->at[index].id;

		findings->at[index].accepted =
			bsearch(&id, ids.at, ids.count, sizeof(char *), compare_strings);
	}
}

/* Hides damaged copies from the report, since a diff would mislead. The saved baseline keeps them. */
static void forget_damaged_copies(const struct findings *findings)
{
	for (size_t index = 0; index < findings->count; index++) {
		const struct state *before = findings->at[index].before;
		size_t length;

		if (!before || !*before->content.hex)
			continue;
		char *data = object_get(&before->content, &length);

		if (!data) {
			warnx("%s/objects/%s, the copy of an accepted file, is damaged or missing",
			      store_folder, before->content.hex);
			baseline.states.at[before - baseline.states.at].content = (struct digest){""};
		}
		free(data);
	}
}

static const struct findings *scan(FILE *accepted_ids)
{
	static struct states present;
	static struct findings findings;
	struct text report;
	long long mark = journal_set_mark(AUTHORS_JOURNAL);

	sandbox_enter(&settings, ".");
	tree_start(&tree, &settings, true);
	tree_refresh(&tree);
	write_repositories();
	present = tree_states(&tree);
	findings = findings_between(&baseline.states, &present, &settings.roots);
	if (accepted_ids)
		mark_accepted(&findings, accepted_ids);
	baseline_update(&baseline, &settings, &present, &findings);
	objects_prune(&baseline.states, &present);

	free(findings.at);
	findings = findings_between(&baseline.states, &present, &settings.roots);
	forget_damaged_copies(&findings);
	report_recall_times(&findings);
	authors_find(&findings);
	authors_remember(&findings, mark);
	report_fields(&report, &findings, 0);
	store_write(SEEN_BY_SCAN, report.data, report.length, true);
	free(report.data);
	return &findings;
}

static void classify(char *const *watch)
{
	char *path = NULL;
	size_t size;

	while (getdelim(&path, &size, '\0', stdin) > 0) {
		enum kind kind = rules_classify_whole(path, watch);

		if (kind == KIND_NONE)
			continue;
		field_put(stdout, kinds[kind].name);
		field_put(stdout, path);
	}
	free(path);
}

static void print_roots(void)
{
	baseline_load(&baseline);
	for (char **root = baseline.roots.at; *root; root++)
		field_put(stdout, *root);
}

static void run_on_baseline(const char *action, char **words)
{
	settings_load(&settings);
	baseline_load(&baseline);
	if (strcmp(action, "scan") == 0 && words[0])
		report_json(stdout, scan(NULL), number_or(words[0], LLONG_MAX, 0), words[1] != NULL);
	else if (strcmp(action, "cover") == 0 && words[0])
		baseline_cover(&baseline, &settings, words[0]);
	else if (strcmp(action, "carry") == 0 && words[0] && words[1])
		baseline_carry(&baseline, &settings, words[0], words[1]);
	else if (strcmp(action, "accept") == 0)
		scan(stdin);
	else if (strcmp(action, "adopt") != 0)
		die_usage(usage);
	else if (!baseline_covers(&baseline, &settings))
		scan(NULL);
}

int main(int count, char **arguments)
{
	const char *action = count > 1 ? arguments[1] : "";

	if (strcmp(action, "visible") == 0) {
		confine(&(struct confinement){0});
		copy_visible(stdin, stdout);
	} else if (strcmp(action, "classify") == 0) {
		confine(&(struct confinement){0});
		classify(arguments + 2);
	} else if (count < 3) {
		die_usage(usage);
	} else if (chdir(arguments[2]) < 0) {
		die_errno("cannot enter %s", arguments[2]);
	} else if (strcmp(action, "watch") == 0) {
		live_run();
	} else if (strcmp(action, "restore") == 0 && count == 5) {
		restore(arguments[3], arguments[4]);
	} else if (strcmp(action, "roots") == 0) {
		print_roots();
	} else {
		store_folder = arguments[2];
		run_on_baseline(action, arguments + 3);
	}
	if (fflush(stdout) != 0 || ferror(stdout) || ferror(stdin))
		die_errno("cannot pass the result on");
	return 0;
}
