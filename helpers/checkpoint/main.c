/*
 * Decides what a checkpoint copies and what a restore changes; rsync moves the bytes. It distrusts
 * every name in a share, and lib/history/checkpoint.sh runs it only inside the sandbox of
 * lib/base/confined.sh.
 */
#include "checkpoint/apply.h"
#include "checkpoint/database.h"
#include "checkpoint/draft.h"
#include "checkpoint/elsewhere.h"
#include "checkpoint/report.h"
#include "checkpoint/rescan.h"
#include "checkpoint/sides.h"
#include "common/number.h"
#include "common/util.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#define EXIT_NOT_SAVED 3
#define EXIT_DAMAGED 3
#define EXIT_INCOMPLETE 3
#define JOURNAL "/journal"
#define SHARE "/share"

static _Noreturn void usage(void)
{
	die_usage("scan SHARE [--skip NAME | --scope PATH | --like CHECKPOINT | --in-repository |\n"
	          "             --base CHECKPOINT | --since MARK]...\n"
	          "  fill SHARE LIMIT [SOURCE...]   in a draft's folder\n"
	          "  seal SHARE first|last          in a draft's folder\n"
	          "  holds CHECKPOINT PATH\n"
	          "  check CHECKPOINT\n"
	          "  outcome START END\n"
	          "  authors MARK ROOT START END    with the share at " SHARE "\n"
	          "  elsewhere MARK [--run ROOT START END] FOLDER...\n"
	          "  plan|wanted|wanted-of-base PLAN\n"
	          "  sides PLAN                     in an empty folder\n"
	          "  git-sides FROM TO              in an empty folder\n"
	          "  apply SHARE STAGING PLAN\n"
	          "PLAN is FROM TO [RUN_END] [--only PATH | --start PATH | --force | --overlapped]...\n"
	          "A MARK is one of the journal at " JOURNAL ".");
}

static bool is(const char *word, const char *expected)
{
	return strcmp(word, expected) == 0;
}

static void read_scan_option(struct scan *scan, struct rescan *rescan, const char *option, char *value)
{
	if (value && is(option, "--skip"))
		scan->skip[scan->skip_count++] = value;
	else if (value && is(option, "--scope") && path_is_plain(value))
		scopes_add(&scan->scopes, value);
	else if (value && is(option, "--like"))
		rescan->likes[rescan->like_count++] = value;
	else if (value && is(option, "--base"))
		rescan->base = value;
	else if (value && is(option, "--since"))
		rescan->mark = number_argument(value, LLONG_MAX);
	else
		usage();
}

/* A whole scan with no --scope takes the scopes of its first --like checkpoint. */
static int run_scan(size_t count, char **words)
{
	static struct scan scan;
	static struct rescan rescan = {.journal = JOURNAL};
	static struct manifest found;

	scan.root = *words++;
	scan.skip = xcalloc(count, sizeof(*scan.skip));
	scan.likes = xcalloc(count, sizeof(*scan.likes));
	rescan.likes = xcalloc(count, sizeof(*rescan.likes));
	for (; *words; words++) {
		if (is(*words, "--in-repository")) {
			scan.in_repository = true;
			continue;
		}
		read_scan_option(&scan, &rescan, words[0], words[1]);
		words++;
	}
	if (rescan.base)
		return rescan_share(&rescan, &scan, stdout);
	for (; scan.like_count < rescan.like_count; scan.like_count++)
		scan.likes[scan.like_count] = checkpoint_open(rescan.likes[scan.like_count]).manifest;
	if (scan.like_count > 0 && scan.scopes.count == 0)
		scan.scopes = scan.likes[0].scopes;
	else if (scan.like_count > 0)
		databases_widen_scopes(&scan.scopes, &scan.likes[0], scan.root);
	found = scan_share(&scan);
	manifest_write(stdout, &found);
	return 0;
}

static int run_holds(const char *folder, const char *path)
{
	struct checkpoint checkpoint = checkpoint_open(folder);
	const struct entry *entry = manifest_find(&checkpoint.manifest, path);

	return entry_is_folder(entry) || entry_is_leaf(entry) ? 0 : EXIT_NOT_SAVED;
}

static struct plan *open_run(char **checkpoints)
{
	static struct plan plan;

	checkpoint_open_run(&plan.from, checkpoints[0], &plan.to, checkpoints[1]);
	return &plan;
}

/* Prints the plan from a run's start to its end, and then what is uncovered. */
static int run_outcome(struct plan *plan)
{
	plan_make(plan);
	report_plan(stdout, plan);
	plan_pair(plan);
	report_uncovered(stdout, plan);
	return 0;
}

static struct run_journal *open_journal(const char *mark, const char *root)
{
	static struct run_journal run;

	run.mark = number_argument(mark, LLONG_MAX);
	run.root = root;
	journal_open(&run.journal, JOURNAL);
	return &run;
}

static int run_authors(struct run_journal *run, struct plan *plan)
{
	static struct manifest authors;

	plan_pair(plan);
	authors = authors_find(run, plan, SHARE);
	if (!journal_is_complete_since(&run->journal, run->mark))
		return EXIT_INCOMPLETE;
	manifest_write(stdout, &authors);
	return 0;
}

static int run_elsewhere(size_t count, char **words)
{
	if (count >= 5 && is(words[1], "--run"))
		elsewhere_report(stdout, open_journal(words[0], words[2]), open_run(words + 3), words + 5);
	else
		elsewhere_report(stdout, open_journal(words[0], NULL), NULL, words + 1);
	return 0;
}

static int run_git_sides(char **words)
{
	static struct plan plan;

	plan.from = checkpoint_open(words[0]);
	plan.to = checkpoint_open(words[1]);
	plan_pair(&plan);
	sides_link_git(&plan);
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

/* The files to bring back from one tree: the checkpoint's own, or with ENTRY_IN_BASE its base's. */
static int run_wanted(const struct plan *plan, unsigned in_base)
{
	for (const struct step *step = plan->steps; step < plan->steps + plan->count; step++)
		if (step_acts(step) && entry_is_leaf(step->to) &&
		    (step->to->flags & ENTRY_IN_BASE) == in_base)
			report_for_rsync(stdout, step->path);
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
		return checkpoint_is_sound(words[0]) ? 0 : EXIT_DAMAGED;
	if (is(action, "outcome") && count == 2)
		return run_outcome(open_run(words));
	if (is(action, "authors") && count == 4)
		return run_authors(open_journal(words[0], words[1]), open_run(words + 2));
	if (is(action, "elsewhere") && count >= 1)
		return run_elsewhere(count, words);
	if (is(action, "git-sides") && count == 2)
		return run_git_sides(words);
	if (is(action, "wanted") && count >= 2)
		return run_wanted(read_plan(words), 0);
	if (is(action, "wanted-of-base") && count >= 2)
		return run_wanted(read_plan(words), ENTRY_IN_BASE);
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
