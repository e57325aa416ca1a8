#include <errno.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <string.h>

#include <cmocka.h>

#include "common/process.h"
#include "common/util.h"
#include "scratch.h"

#define LARGE 300000

static char large[LARGE];

static void a_file_is_read_whole_up_to_the_limit(void **state)
{
	size_t length;

	(void)state;
	random_bytes(large, 256);
	assert_true(write_all(creat("file", 0600), large, LARGE));
	char *data = read_file("file", LARGE, &length);

	assert_int_equal(length, LARGE);
	assert_memory_equal(data, large, LARGE);
	assert_int_equal(data[LARGE], '\0');
	free(data);
	assert_null(read_file("file", LARGE - 1, &length));
	assert_int_equal(errno, EFBIG);
	assert_null(read_file("missing", LARGE, &length));
	assert_int_equal(errno, ENOENT);
	assert_null(read_file(".", LARGE, &length));
	assert_int_equal(errno, EISDIR);
}

static void *read_to_end(void *fd)
{
	size_t length;

	return read_limited(*(int *)fd, 2 * (size_t)LARGE, &length);
}

static void only_a_waiting_write_outlasts_a_full_pipe(void **state)
{
	pthread_t reader;
	void *data;
	int ends[2];

	(void)state;
	memset(large, 'a', LARGE);
	assert_true(pipe(ends) == 0 && fcntl(ends[1], F_SETFL, O_NONBLOCK) == 0);
	assert_false(write_all(ends[1], large, LARGE));
	assert_true(thread_start(&reader, 0, read_to_end, &ends[0]));
	assert_true(write_waiting(ends[1], large, LARGE));
	close(ends[1]);
	pthread_join(reader, &data);
	assert_int_equal(strlen(data), LARGE + fcntl(ends[0], F_GETPIPE_SZ));
	free(data);
}

static void a_secret_matches_only_whole(void **state)
{
	(void)state;
	assert_true(is_secret("secret; more", 6, "secret"));
	assert_false(is_secret("secret", 5, "secret"));
	assert_false(is_secret("secrets", 7, "secret"));
	assert_false(is_secret("Secret", 6, "secret"));
	assert_false(is_secret("secreT", 6, "secret"));
}

static void words_are_checked_against_characters_and_patterns(void **state)
{
	static const char *const patterns[] = {"a", "x-*", NULL};

	(void)state;
	assert_true(made_of("120", DIGITS));
	assert_false(made_of("12 ", DIGITS) || made_of("", DIGITS) || made_of(NULL, DIGITS));
	assert_true(matches_any("X-y", patterns, FNM_CASEFOLD));
	assert_false(matches_any("X-y", patterns, 0) || matches_any("ab", patterns, 0));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		in_scratch_folder(a_file_is_read_whole_up_to_the_limit),
		cmocka_unit_test(only_a_waiting_write_outlasts_a_full_pipe),
		cmocka_unit_test(a_secret_matches_only_whole),
		cmocka_unit_test(words_are_checked_against_characters_and_patterns),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
