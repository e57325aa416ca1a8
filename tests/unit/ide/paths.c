#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <string.h>

#include <cmocka.h>

#include "../common/scratch.h"
#include "common/util.h"
#include "fixture.h"
#include "ide/keeper.h"

static void gives(char *actual, const char *expected)
{
	assert_string_equal(actual ? actual : "refused", expected ? expected : "refused");
	free(actual);
}

static void links_that_stay_inside_are_resolved(void **state)
{
	static const char *const paths[] = {"/work/src/a.c", "/work//src/a.c", "/work/near", "/work/src/up",
	                                    "/work/absolute/a.c"};
	struct share share = make_share();

	(void)state;
	for (size_t index = 0; index < COUNT_OF(paths); index++)
		gives(share_file_of_guest(&share, paths[index]), at("share/src/a.c"));
	gives(share_file_of_guest(&share, "/work/absolute/new/..b 100%.c"), at("share/src/new/..b 100%.c"));
	gives(share_file_of_guest(&share, "/work"), at("share"));
}

static void no_spelling_leads_out(void **state)
{
	static const char *const rests[] = {"/../private",
	                                    "/src/../src/a.c",
	                                    "/./src",
	                                    "/src/..",
	                                    "-other/a",
	                                    "/out",
	                                    "/top/private",
	                                    "/top/share/src/a.c",
	                                    "/dangling",
	                                    "/out-and-in/a.c",
	                                    "/through-nothing",
	                                    "/loop",
	                                    "/fifo",
	                                    "/src/a.c/b",
	                                    "/odd",
	                                    "/src\\..\\..\\private",
	                                    "/%2e%2e/private",
	                                    "/a\nb",
	                                    "/new/../out"};
	struct share share = make_share();
	char path[2 * PATH_MAX];

	(void)state;
	for (size_t index = 0; index < COUNT_OF(rests); index++) {
		snprintf(path, sizeof(path), "/work%s", rests[index]);
		gives(share_file_of_guest(&share, path), NULL);
		snprintf(path, sizeof(path), "%s%s", share.host, rests[index]);
		gives(share_file_of_ide(&share, path), NULL);
	}
	gives(share_file_of_guest(&share, "src/a.c"), NULL);
	gives(share_file_of_ide(&share, "share/src/a.c"), NULL);
	gives(share_file_of_guest(&share, at("door/src/a.c")), NULL);
	snprintf(path, sizeof(path), "/work/new/%0*d", PATH_MAX, 0);
	gives(share_file_of_guest(&share, path), NULL);
}

static void uris_are_decoded_once(void **state)
{
	static const char *const refused[] = {"file:///work/%2e%2e/private",
	                                      "file:///work/..%2Fprivate",
	                                      "file:///work/%252e%252e/private",
	                                      "file:///work/%6fut",
	                                      "file:///work/src/a.c%00",
	                                      "file:///work/a%5Cb",
	                                      "file://host/work/src/a.c",
	                                      "git:///work/src/a.c",
	                                      "/work/src/a.c",
	                                      "_claude_fs_right:/work/src/a.c"};
	struct share share = make_share();

	(void)state;
	for (size_t index = 0; index < COUNT_OF(refused); index++)
		gives(share_file_of_guest_uri(&share, refused[index]), NULL);
	gives(share_file_of_guest_uri(&share, "file:///work/a%20%C3%A9 #?%"), at("share/a é #?%"));
	share = (struct share){.host = "/s"};
	gives(share_uri_for_ide(&share, "/s/a é#?%"), "file:///s/a%20%C3%A9%23%3F%25");
}

static void a_uri_that_could_mean_two_files_is_refused(void **state)
{
	struct share share = make_share();
	char uri[2 * PATH_MAX];
	const char *scheme;

	(void)state;
	snprintf(uri, sizeof(uri), "file://%s", at("share/x%20y"));
	gives(share_file_of_ide_uri(&share, uri, &scheme), NULL);
	assert_int_equal(unlink("share/x%20y"), 0);
	gives(share_file_of_ide_uri(&share, uri, &scheme), at("share/x y"));
}

static void the_users_links_may_lead_in(void **state)
{
	struct share share = make_share();
	char *door = xstrdup(at("door")), *file = share_file_of_ide(&share, at("door/near"));

	(void)state;
	gives(share_path_for_guest(&share, file), "/work/src/a.c");
	gives(share_file_of_ide(&share, at("door/out")), NULL);
	share.workspace = door;
	share.real_workspace = share.host;
	gives(share_path_for_ide(&share, file), at("door/src/a.c"));
	assert_int_equal(unlink("door") || symlink("share-other", "door"), 0);
	gives(share_path_for_ide(&share, file), at("share/src/a.c"));
	free(file);
	free(door);
}

static void the_nearest_workspace_fits_best(void **state)
{
	(void)state;
	assert_true(keeper_fit("/a/b", "/a/b") > keeper_fit("/a", "/a/b"));
	assert_true(keeper_fit("/", "/a/b") > keeper_fit("/a/b/c", "/a/b"));
	assert_true(keeper_fit("/a/b/c", "/a/b") > 0);
	assert_int_equal(keeper_fit("/a/bc", "/a/b"), 0);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		in_scratch_folder(links_that_stay_inside_are_resolved),
		in_scratch_folder(no_spelling_leads_out),
		in_scratch_folder(uris_are_decoded_once),
		in_scratch_folder(a_uri_that_could_mean_two_files_is_refused),
		in_scratch_folder(the_users_links_may_lead_in),
		cmocka_unit_test(the_nearest_workspace_fits_best),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
