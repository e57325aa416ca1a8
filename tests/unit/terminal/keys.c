#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <string.h>

#include <cmocka.h>

#include "terminal/keys.h"

#define V "\026"

static struct keys keys;
static long long now;

static bool after(long long milliseconds, const char *input)
{
	now += milliseconds;
	return keys_take(&keys, (const uint8_t *)input, strlen(input), now) == KEY_PASTE;
}

static bool alone(const char *input)
{
	return after(KEYS_SILENCE_MS, input);
}

static bool then(const char *input)
{
	return after(KEYS_BURST_MS, input);
}

static void each_encoding_of_the_key_counts(void **state)
{
	(void)state;
	assert_true(alone(V));
	assert_true(alone("\033[118;5u"));
	assert_true(alone("\033[118;5:1u"));
	assert_true(alone("\033[118;197u"));
	assert_true(alone("\033[1084::118;5u"));
	assert_true(alone("\033[27;5;118~"));
	assert_true(alone("\033[27;5;86~"));
	assert_true(alone("\033[57442;5u\033[118;5u\033[118;5:3u\033[<35;1;1M"));
	assert_false(alone("\033[11"));
	assert_true(after(1, "8;5u"));
}

static void other_keys_do_not(void **state)
{
	(void)state;
	assert_false(alone("v"));
	assert_false(alone("\033" V));
	assert_false(alone("\033[118u"));
	assert_false(alone("\033[118;6u"));
	assert_false(alone("\033[118;5:3u"));
	assert_false(alone("\033[107::118;5u"));
	assert_false(alone("\033[?118;5u"));
	assert_false(alone("\033[118;5R"));
	assert_false(alone("\033[4294967414;5u"));
	assert_false(alone("\033[27;7;118~"));
}

static void a_bracketed_paste_does_not_however_it_is_cut(void **state)
{
	const char *paste = "\033[200~" V "\033[118;5u\033]x" V "\033[201~";

	(void)state;
	assert_false(alone(paste));
	for (const char *byte = paste; *byte; byte++)
		assert_false(then((char[]){*byte, 0}));
	assert_true(then(V));
	assert_false(alone("\033[200~\033[201~" V "\033[201~"));
}

static void a_paste_with_no_brackets_does_not(void **state)
{
	(void)state;
	assert_false(alone("a" V));
	assert_false(alone(V "b"));
	assert_false(alone("the first part"));
	assert_false(after(1, V));
	assert_true(then(V));
}

static void a_reply_of_the_terminal_does_not(void **state)
{
	(void)state;
	assert_false(alone("\033]l"));
	assert_false(then(V));
	assert_false(then("\033[118;5u"));
	assert_false(then("\033\\"));
	assert_true(then(V));
}

static void it_counts_after_keys_that_look_like_a_start(void **state)
{
	(void)state;
	assert_false(alone("\033"));
	assert_true(then(V));
	assert_false(alone("\033]"));
	assert_true(alone(V));
	assert_false(alone("a"));
	assert_true(after(1, V));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(each_encoding_of_the_key_counts),
		cmocka_unit_test(other_keys_do_not),
		cmocka_unit_test(a_bracketed_paste_does_not_however_it_is_cut),
		cmocka_unit_test(a_paste_with_no_brackets_does_not),
		cmocka_unit_test(a_reply_of_the_terminal_does_not),
		cmocka_unit_test(it_counts_after_keys_that_look_like_a_start),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
