#include "checkpoint/manifest.h"
#include "checkpoint/report.h"
#include "common/util.h"

#include <limits.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

/* paths ends with NULL. The first is the root. */
static bool round_trip(struct manifest *manifest, const char *const *paths)
{
	char *text;
	size_t length;
	FILE *out = open_memstream(&text, &length);

	struct manifest written = {0};

	for (size_t i = 0; paths[i]; i++)
		manifest_add(&written, (struct entry){.path = paths[i],
		                                      .kind = i ? KIND_FILE : KIND_FOLDER,
		                                      .size = i ? LLONG_MAX : 0,
		                                      .mtime = {-5, 7}});
	manifest_write(out, &written);
	manifest_free(&written);
	fclose(out);
	return manifest_parse(manifest, text, length);
}

static void any_name_and_time_survives(void **state)
{
	struct manifest manifest;

	(void)state;
	assert_true(
		round_trip(&manifest, (const char *[]){"", " x\n", "= y", "a", "a/b", "a.c", "\xff", NULL}));
	assert_int_equal(manifest_find(&manifest, "\xff")->mtime.tv_sec, -5);
	assert_non_null(manifest_find(&manifest, " x\n"));
	assert_null(manifest_find(&manifest, "a/c"));
	assert_int_equal(manifest.scopes.count, 0);
	assert_int_equal(report_bytes(&manifest, 0), LLONG_MAX);
	manifest_free(&manifest);
}

static void paths_that_lead_out_or_come_twice_are_refused(void **state)
{
	static const char *const bad[][4] = {
		{"", "../a"},   {"", "/a"},         {"", "a/./b"}, {"", "a//b"},
		{"", "a", "a"}, {"", "a.c", "a/b"}, {"a"},
	};
	struct manifest manifest;

	(void)state;
	for (size_t i = 0; i < COUNT_OF(bad); i++) {
		assert_false(round_trip(&manifest, bad[i]));
		manifest_free(&manifest);
	}
}

static void a_manifest_that_is_cut_short_anywhere_is_refused(void **state)
{
	static const char whole[] = "aibox-manifest 2\0d 1ed 0 0 1 0 0 0 0 \0f 1a4 0 0 2 0 0 0 0 a.\0.";
	struct manifest manifest;

	(void)state;
	for (size_t length = 0; length <= sizeof(whole); length++) {
		char *text = memcpy(xcalloc(length, 1), whole, length);

		assert_int_equal(manifest_parse(&manifest, text, length), length == sizeof(whole));
		manifest_free(&manifest);
	}
}

static void a_scope_ends_at_a_slash(void **state)
{
	const struct scopes scopes = {(const char *[]){"work/app"}, 1};

	(void)state;
	assert_int_equal(scopes_reach(&scopes, "work/app/x"), REACH_INSIDE);
	assert_int_equal(scopes_reach(&scopes, "work"), REACH_ANCESTOR);
	assert_int_equal(scopes_reach(&scopes, "work/apple"), REACH_OUTSIDE);
}

static void names_become_valid_json(void **state)
{
	char *text;
	size_t length;
	FILE *out = open_memstream(&text, &length);

	(void)state;
	report_string(out, "é\"\\\n\xc0\xaf\xed\xa0\x80\xf0\x9f");
	fclose(out);
	assert_string_equal(text,
	                    "\"é\\u0022\\u005c\\u000a\\\\xc0\\\\xaf\\\\xed\\\\xa0\\\\x80\\\\xf0\\\\x9f\"");
	free(text);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(any_name_and_time_survives),
		cmocka_unit_test(paths_that_lead_out_or_come_twice_are_refused),
		cmocka_unit_test(a_manifest_that_is_cut_short_anywhere_is_refused),
		cmocka_unit_test(a_scope_ends_at_a_slash),
		cmocka_unit_test(names_become_valid_json),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
