#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <string.h>

#include <cmocka.h>

#include "terminal/ask.h"

static struct ask ask;
static struct ask_scanner scanner;

/* One byte at a time, as reads may end anywhere. Returns the number of notices. */
static int feed(const char *text, long long now)
{
	int notices = 0;

	scanner.ask = &ask;
	for (const char *notice; *text; text++) {
		assert_int_equal(ask_scan(&scanner, (const uint8_t *)text, 1, now, &notice), 1);
		notices += notice != NULL;
	}
	return notices;
}

static void holds(const char *text)
{
	assert_true(ask.time != 0);
	assert_int_equal(ask.length, strlen(text));
	assert_memory_equal(ask.text, text, ask.length);
}

static void the_newest_ask_is_kept_and_notices_are_spaced(void **state)
{
	(void)state;
	assert_int_equal(feed("text\033\033]52;c;YQ==\a", 1), 1);
	holds("c;YQ==");
	assert_int_equal(feed("\033]52;u;Yg==\033\\", 2), 0);
	holds("u;Yg==");
	assert_int_equal(feed("\033]52;c;YQ\033]52;;Yw==\a", 1 + ASK_NOTICE_GAP_MS), 1);
	holds(";Yw==");
}

static void a_read_or_a_broken_sequence_is_no_ask(void **state)
{
	(void)state;
	ask.time = 0;
	assert_int_equal(feed("\033]52;c;?\a\033]52;c;\a\033]52;c;YQ\n==\a\033]520;c;YQ==\a", 100000), 0);
	assert_int_equal(ask.time, 0);
}

static void a_long_text_is_cut_past_the_limit(void **state)
{
	(void)state;
	feed("\033]52;c;", 200000);
	for (size_t count = 0; count < ASK_BYTES; count++)
		feed("A", 200000);
	assert_int_equal(feed("\a", 200000), 1);
	assert_int_equal(ask.length, ASK_BYTES);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(the_newest_ask_is_kept_and_notices_are_spaced),
		cmocka_unit_test(a_read_or_a_broken_sequence_is_no_ask),
		cmocka_unit_test(a_long_text_is_cut_past_the_limit),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
