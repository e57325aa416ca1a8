/* The pool frees nothing until the end, so the memory that a call takes counts its work, without a clock. */
#include "support.h"

#include <sanitizer/allocator_interface.h>

static const char *repeated(const char *before, const char *after, int first, int count)
{
	struct buffer text = {0};

	for (int i = first; i < first + count; i++)
		buffer_add(&text, pool_format("%s%d%s", before, i, after));
	return buffer_text(&text);
}

static size_t work(const char *action, int count)
{
	struct call call = {pool_format("allow:\n%s%s", repeated("- h", ".org # why\n", 0, count),
	                                repeated("services.s", ": 1\n", 0, count)),
	                    action, "allow", NULL, NULL};

	if (action && strcmp(action, "unset") == 0)
		call.key = "services";
	else
		call.value = repeated("h", ".org,", action && *action == 'a' ? count : 1, count - 1);
	size_t before = __sanitizer_get_current_allocated_bytes();

	assert_int_not_equal(*outcome(call), '!');
	size_t used = __sanitizer_get_current_allocated_bytes() - before;

	pool_release();
	return used;
}

static void ten_times_the_input_is_ten_times_the_work(void **state)
{
	static const char *const actions[] = {NULL, "add", "remove", "set", "unset"};

	(void)state;
	for (size_t i = 0; i < COUNT_OF(actions); i++) {
		size_t usual = work(actions[i], 40);

		assert_in_range(work(actions[i], 400), 3 * usual, 15 * usual);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {cmocka_unit_test(ten_times_the_input_is_ten_times_the_work)};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
