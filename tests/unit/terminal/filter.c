#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <string.h>

#include <cmocka.h>

#include "terminal/filter.h"

#define ST "\033\\"
#define LONGEST 256

/* Checks it in pieces of every size. */
static void becomes(const char *input, const char *expected)
{
	size_t length = strlen(input);

	for (size_t piece = 1; piece <= length; piece++) {
		struct filter filter = {0};
		uint8_t out[FILTER_ROOM(LONGEST)] = {0};
		size_t used = 0;

		for (size_t at = 0; at < length; at += piece)
			used += filter_pass(&filter, (const uint8_t *)input + at,
			                    length - at < piece ? length - at : piece, out + used);
		filter_finish(&filter, out + used);
		assert_string_equal((char *)out, expected);
	}
}

static void passes(const char *input)
{
	becomes(input, input);
}

static void what_programs_draw_with_passes(void **state)
{
	(void)state;
	passes("plain\r\n\t\a 52;c;? \xe2\x9d\xaf \xd0\x9d 52 \xff\xfe.");
	passes("\033[1;38:2::1:2:3m\033[?1049h\033[>1u\033[6n\0337\033(B\033c");
	passes("\033]0;a title\a\033]8;;https://example.org/" ST "link\033]8;;" ST "\033]11;?\a");
	passes("\033]104\a\033]112" ST "\033]133;A\a\033]520;x\a\033]5;0;?\a\033]R");
	passes("\033P0;1;0q#0~~" ST "\033P$qm" ST "\033P+q544e" ST "\033_Ga=q;AAAA" ST);
}

static void reads_and_writes_of_the_clipboard_go(void **state)
{
	(void)state;
	becomes("a\033]52;c;?\ab", "ab");
	becomes("a\033]52;;?" ST "b", "ab");
	becomes("a\033]52;c;ZWNobyBoaQo=\ab", "ab");
	becomes("a\033]5522;type=read;dGV4dC9wbGFpbg==" ST "b", "ab");
	becomes("a\033]1337;Copy=:aGk=\a\033]50;CopyToClipboard=\ab", "ab");
	becomes("a\033]52;c;\030b\033]52;c;\033[mc", "ab\033[mc");
}

static void other_spellings_go(void **state)
{
	(void)state;
	becomes("\033]052;c;?\a\033]+52;c;?\a\033] 52;c;?\a\033]5\n2;c;?\a\033]52 ;c;?\a.", ".");
	becomes("\033]4294967348;c;?\a\033]65588;c;?\a.", ".");
	becomes("\033]000000000000000000000000000000000000000052;c;?\a.", ".");
	becomes("\033\033]52;c;?\a\033\177]52;c;?\a\033\r]52;c;?\a", "\r");
	becomes("\033\xc3\xa9]52;c;?\a", "\xc3\xa9]52;c;?\a");
	becomes("\033]0;title\033]52;c;?\a", "\033]0;title");
}

static void what_is_left_round_a_dropped_sequence_makes_no_new_one(void **state)
{
	(void)state;
	becomes("\033\033]52;\a]52;c;?\a", "]52;c;?\a");
	becomes("\033]5\033]52;\a2;c;?\a", "2;c;?\a");
	becomes("\x9d\033]52;\a52;c;?\a", "\23552" ST ";c;?\a");
}

static void strings_for_tmux_screen_and_kitty_go(void **state)
{
	(void)state;
	becomes("a\033Ptmux;\033\033]52;c;?\a" ST "b", "a" ST "b");
	becomes("a\033P\033]5" ST "\033P2;c;?\a" ST "b", "a\033]5" ST ST "b");
	becomes("a\033P@kitty-cmd{}" ST "\033P1;1|17/16" ST "b", "ab");
}

static void the_8_bit_form_is_ended_before_its_arguments(void **state)
{
	(void)state;
	becomes("\23552;c;?\a", "\23552" ST ";c;?\a");
	becomes("\302\2350\n52;c;?\a", "\302\2350\n52" ST ";c;?\a");
	passes("\320\2357;x");
}

static void the_8_bit_dcs_of_utf_8_begins_nothing(void **state)
{
	(void)state;
	becomes("\302\220@kitty-cmd{}\302\234", "\302\200@kitty-cmd{}\302\234");
	becomes("\302\033]52;\a\220@", "\302\200@");
	passes("\320\220@ \342\225\220 \302\251\220");
}

static void an_unfinished_start_is_not_left_for_the_next_command(void **state)
{
	(void)state;
	becomes("a\033", "a");
	becomes("a\033]5", "a");
	becomes("a\2355", "a\2355" ST);
}

static void no_text_waits(void **state)
{
	struct filter filter = {0};
	uint8_t out[FILTER_ROOM(LONGEST)];

	(void)state;
	assert_int_equal(filter_pass(&filter, (const uint8_t *)"ab\xc2", 3, out), 3);
	assert_int_equal(filter_pass(&filter, (const uint8_t *)"\033[", 2, out), 2);
	assert_int_equal(filter_pass(&filter, (const uint8_t *)"m\033]0;t", 6, out), 6);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(what_programs_draw_with_passes),
		cmocka_unit_test(reads_and_writes_of_the_clipboard_go),
		cmocka_unit_test(other_spellings_go),
		cmocka_unit_test(what_is_left_round_a_dropped_sequence_makes_no_new_one),
		cmocka_unit_test(strings_for_tmux_screen_and_kitty_go),
		cmocka_unit_test(the_8_bit_form_is_ended_before_its_arguments),
		cmocka_unit_test(the_8_bit_dcs_of_utf_8_begins_nothing),
		cmocka_unit_test(an_unfinished_start_is_not_left_for_the_next_command),
		cmocka_unit_test(no_text_waits),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
