/* What a guest or a user does between two steps of a checkpoint or a restore. */
#include "checkpoint/apply.h"
#include "checkpoint/draft.h"
#include "checkpoint/scan.h"
#include "common/util.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stdint.h>
#include <stdlib.h>
#include <unistd.h>

#include <cmocka.h>

static char *home, *share;

static void shell(const char *script)
{
	/* NOLINTNEXTLINE(cert-env33-c): the scripts are this file's own. */
	assert_int_equal(system(script), 0);
}

static int make_home(void **state)
{
	(void)state;
	home = mkdtemp(xstrdup("/tmp/aibox-races.XXXXXX"));
	share = xasprintf("%s/share", home);
	setenv("SHARE", share, 1);
	assert_int_equal(chdir(home), 0);
	shell("mkdir -p share/folder one two outside && echo true >share/folder/file");
	return chdir("one");
}

static int remove_home(void **state)
{
	(void)state;
	shell("rm -r \"${SHARE%/share}\"");
	free(home);
	free(share);
	return 0;
}

static void scan_and_fill(void)
{
	FILE *out = fopen("scan", "we");
	struct manifest found = scan_share(&(struct scan){.root = share});

	manifest_write(out, &found);
	for (size_t i = 0; i < found.count; i++)
		free((char *)found.entries[i].path);
	manifest_free(&found);
	fclose(out);
	assert_int_equal(draft_fill(share, -1, (char *[]){NULL}), 0);
}

static void copy(void)
{
	shell("rsync -lptI --no-implied-dirs --from0 --files-from=wanted \"$SHARE/\" tree/ 2>/dev/null || "
	      "true");
}

static void last_pass(void)
{
	scan_and_fill();
	copy();
	draft_seal(share, true);
}

static void a_folder_swapped_during_the_copy_forges_nothing(void **state)
{
	(void)state;
	scan_and_fill();
	shell("cd \"$SHARE\" && mv folder real && cp -a real folder && echo fake >folder/file && "
	      "touch -r real/file folder/file");
	copy();
	shell("cd \"$SHARE\" && rm -r folder && mv real folder");
	draft_seal(share, false);
	shell("! grep -rq fake tree");
	last_pass();
	shell("grep -q true tree/folder/file");
}

static void the_last_pass_catches_up_with_the_guest(void **state)
{
	(void)state;
	shell("cd \"$SHARE\" && echo 1 >edited && echo 1 >gone && echo 1 >kind");
	scan_and_fill();
	copy();
	draft_seal(share, false);
	shell("cd \"$SHARE\" && echo 2 >edited && rm -r gone kind folder && mkdir kind && echo 2 >kind/x && "
	      "echo 2 >folder");
	last_pass();
	shell("diff -r \"$SHARE\" tree");
}

static void files_that_the_host_keeps_changing_do_not_fail_the_last_pass(void **state)
{
	(void)state;
	shell("echo 1 >\"$SHARE/gone\"");
	scan_and_fill();
	shell("rm \"$SHARE/gone\" && echo more >>\"$SHARE/folder/file\"");
	copy();
	draft_seal(share, true);
	shell("diff -r \"$SHARE\" tree && ! grep -q gone manifest");
}

static void what_changes_after_the_save_is_not_replaced(void **state)
{
	static struct plan plan;

	(void)state;
	shell("cd \"$SHARE\" && echo old | tee edited made plain >/dev/null");
	last_pass();
	shell("cd \"$SHARE\" && rm made folder/file && echo agent | tee edited plain added >/dev/null");
	assert_int_equal(chdir("../two"), 0);
	last_pass();
	shell("cp -a ../one/tree \"$SHARE/staging\" && cd \"$SHARE\" && rmdir folder && ln -s ../outside "
	      "folder && "
	      "echo mine! | tee edited made added >/dev/null");
	plan = (struct plan){.from = checkpoint_open("."), .to = checkpoint_open("../one")};
	plan_make(&plan);
	assert_true(plan_apply(&plan, share, "staging"));
	shell("cd \"$SHARE\" && test \"$(cat edited made added plain | xargs)\" = 'mine! mine! mine! old' && "
	      "test -z \"$(ls ../outside)\" && test ! -e staging");
}

/* The helper runs one step and exits, so it leaves its manifests to the kernel. */
const char *__asan_default_options(void); /* NOLINT(bugprone-reserved-identifier,cert-dcl*) */
const char *__asan_default_options(void)  /* NOLINT(bugprone-reserved-identifier,cert-dcl*) */
{
	return "detect_leaks=0";
}

#define IN_HOME(test) cmocka_unit_test_setup_teardown(test, make_home, remove_home)

int main(void)
{
	const struct CMUnitTest tests[] = {
		IN_HOME(a_folder_swapped_during_the_copy_forges_nothing),
		IN_HOME(the_last_pass_catches_up_with_the_guest),
		IN_HOME(files_that_the_host_keeps_changing_do_not_fail_the_last_pass),
		IN_HOME(what_changes_after_the_save_is_not_replaced),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
