/*
 * Decides what a checkpoint copies and what a restore changes; rsync moves the bytes. It distrusts
 * every name in a share, and lib/history/checkpoint.sh runs it only inside the sandbox of
 * lib/base/confined.sh.
 */
#include "checkpoint/apply.h"
#include "checkpoint/database.h"
#include "checkpoint/draft.h"
#include "checkpoint/report.h"
#include "checkpoint/scan.h"
#include "checkpoint/sides.h"
#include "common/number.h"
#include "common/util.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#define EXIT_NOT_SAVED 3
#define EXIT_DAMAGED 3

static _Noreturn void usage(void)
{
	die_usage("scan SHARE [--skip NAME | --scope PATH | --like MANIFEST | --in-repository]...\n"
	          "  fill SHARE LIMIT [BASE...]     in a draft's folder\n"
	          "  seal SHARE first|last          in a draft's folder\n"
	          "  holds CHECKPOINT PATH\n"
	          "  check CHECKPOINT\n"
	          "  uncovered FROM TO\n"
	          "  plan|wanted PLAN\n"
	          "  sides PLAN                     in an empty folder\n"
	          "  apply SHARE STAGING PLAN\n"
	          "PLAN is FROM TO [RUN_END] [--only PATH | --start PATH | --force | --overlapped]...");
}

static bool is(const char *word, const char *expected)
{
	return strcmp(word, expected) == 0;
}

static void read_scan_option(struct scan *scan, const char *option, const char *value)
{
	if (value && is(option, "--skip")) {
		scan->skip[scan->skip_count++] = value;
	} else if (value && is(option, "--scope") && path_is_plain(value)) {
		scopes_add(&scan->scopes, value);
	} else if (value && is(option, "--like")) {
		if (!manifest_load(&scan->likes[scan->like_count++], value))
			die("%s is missing", value);
	} else {
		usage();
	}
}

/* A scan with no --scope takes the scopes of its first --like manifest. */
static int run_scan(size_t count, char **words)
{
	static struct scan scan;

	scan.root = *words++;
	scan.skip = xcalloc(count, sizeof(*scan.skip));
	scan.likes = xcalloc(count, sizeof(*scan.likes));
	for (; *words; words++) {
		if (is(*words, "--in-repository")) {
			scan.in_repository = true;
			continue;
		}
		read_scan_option(&scan, words[0], words[1]);
		words++;
	}
	if (scan.like_count > 0 && scan.scopes.count == 0)
		scan.scopes = scan.likes[0].scopes;
	else if (scan.like_count > 0)
		databases_widen_scopes(&scan.scopes, &scan.likes[0], scan.root);
	scan_share(&scan, stdout);
	return 0;
}

static int run_holds(const char *folder, const char *path)
{
	struct checkpoint checkpoint = checkpoint_open(folder);
	const struct entry *entry = manifest_find(&checkpoint.manifest, path);

	return entry_is_folder(entry) || entry_is_leaf(entry) ? 0 : EXIT_NOT_SAVED;
}

static int run_check(const char *folder)
{
	static struct checkpoint checkpoint;

	return checkpoint_try_open(&checkpoint, folder) ? 0 : EXIT_DAMAGED;
}

static int run_uncovered(const char *from, const char *to)
{
	static struct plan plan;

	plan.from = checkpoint_open(from);
	plan.to = checkpoint_open(to);
	plan_pair(&plan);
	report_uncovered(stdout, &plan);
	return 0;
}

static void read_choices(struct choices *choices, char **words)
{
	for (; *words; words++) {
		bool has_path = words[1] && path_is_plain(words[1]);

		if (is(*words, "--force"))
			choices->force = true;
		else if (is(*words, "--overlapped"))
			choices->overlapped = true;
		else if (is(*words, "--start") && has_path)
			choices->start = *++words;
		else if (is(*words, "--only") && has_path)
			scopes_add(&choices->only, *++words);
		else
			usage();
	}
}

static struct plan *read_plan(char **words)
{
	static struct plan plan;
	static struct checkpoint run_end;

	plan.from = checkpoint_open(*words++);
	plan.to = checkpoint_open(*words++);
	if (*words && **words != '-') {
		run_end = checkpoint_open(*words++);
		plan.run_end = &run_end;
	}
	read_choices(&plan.choices, words);
	plan_make(&plan);
	return &plan;
}

static int run_wanted(const struct plan *plan)
{
	for (size_t i = 0; i < plan->count; i++)
		if (step_acts(&plan->steps[i]) && entry_is_leaf(plan->steps[i].to))
			report_for_rsync(stdout, plan->steps[i].path);
	return 0;
}

static int run_apply(const char *share, const char *staging, struct plan *plan)
{
	bool applied = plan_apply(plan, share, staging);

	report_plan(stdout, plan);
	return applied ? 0 : 1;
}

static int run(const char *action, size_t count, char **words)
{
	if (is(action, "scan") && count >= 1)
		return run_scan(count, words);
	if (is(action, "fill") && count >= 2)
		return draft_fill(words[0], *words[1] == '-' ? -1 : number_argument(words[1], LLONG_MAX),
		                  words + 2);
	if (is(action, "holds") && count == 2)
		return run_holds(words[0], words[1]);
	if (is(action, "check") && count == 1)
		return run_check(words[0]);
	if (is(action, "uncovered") && count == 2)
		return run_uncovered(words[0], words[1]);
	if (is(action, "wanted") && count >= 2)
		return run_wanted(read_plan(words));
	if (is(action, "apply") && count >= 4 && *words[1] && path_is_plain(words[1]))
		return run_apply(words[0], words[1], read_plan(words + 2));
	if (is(action, "seal") && count == 2)
		draft_seal(words[0], is(words[1], "last"));
	else if (is(action, "plan") && count >= 2)
		report_plan(stdout, read_plan(words));
	else if (is(action, "sides") && count >= 2)
		sides_link(read_plan(words));
	else
		usage();
	return 0;
}

int main(int argc, char **argv)
{
	if (argc < 2)
		usage();

	int status = run(argv[1], (size_t)argc - 2, argv + 2);

	if (fflush(stdout) == 0 && !ferror(stdout))
		return status;
	if (errno == ENOSPC || errno == EDQUOT)
		return EXIT_NO_SPACE;
	die_errno("cannot write the result");
}
