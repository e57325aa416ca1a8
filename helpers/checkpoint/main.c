/*
 * Decides what a checkpoint copies and what a restore changes; rsync moves the bytes. It distrusts
 * every name in a share, and lib/checkpoint.sh runs it only inside the sandbox of lib/confined.sh.
 */
#include "checkpoint/apply.h"
#include "checkpoint/draft.h"
#include "checkpoint/report.h"
#include "checkpoint/scan.h"
#include "common/util.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#define EXIT_NOT_HELD 3

static _Noreturn void usage(void)
{
	die_usage("scan SHARE [--skip NAME | --scope PATH | --like MANIFEST | --in-repository]...\n"
	          "  fill SHARE LIMIT [BASE...]     in a draft's folder\n"
	          "  seal SHARE first|last          in a draft's folder\n"
	          "  holds CHECKPOINT PATH\n"
	          "  plan|wanted FROM TO [RUN_END]\n"
	          "  apply SHARE STAGING FROM TO [RUN_END]");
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

/* With no scope of its own, a scan takes that of the first manifest that it is to be like. */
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
	if (scan.scopes.count == 0 && scan.like_count > 0)
		scan.scopes = scan.likes[0].scopes;
	scan_share(&scan, stdout);
	return 0;
}

static int run_holds(const char *folder, const char *path)
{
	struct checkpoint checkpoint = checkpoint_open(folder);
	const struct entry *entry = manifest_find(&checkpoint.manifest, path);

	return entry_is_folder(entry) || entry_is_leaf(entry) ? 0 : EXIT_NOT_HELD;
}

static struct plan *read_plan(char **words)
{
	static struct plan plan;
	static struct checkpoint run_end;

	plan.from = checkpoint_open(words[0]);
	plan.to = checkpoint_open(words[1]);
	if (words[2]) {
		run_end = checkpoint_open(words[2]);
		plan.run_end = &run_end;
	}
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
		return draft_fill(words[0], strtoll(words[1], NULL, 10), words + 2);
	if (is(action, "holds") && count == 2)
		return run_holds(words[0], words[1]);
	if (is(action, "wanted") && (count == 2 || count == 3))
		return run_wanted(read_plan(words));
	if (is(action, "apply") && (count == 4 || count == 5) && *words[1] && path_is_plain(words[1]))
		return run_apply(words[0], words[1], read_plan(words + 2));
	if (is(action, "seal") && count == 2)
		draft_seal(words[0], is(words[1], "last"));
	else if (is(action, "plan") && (count == 2 || count == 3))
		report_plan(stdout, read_plan(words));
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
