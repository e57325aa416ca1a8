#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cmocka.h>

#include "common/confine.h"
#include "common/utf8.h"
#include "common/util.h"

static size_t decode(const char *text, uint32_t *code)
{
	return utf8_decode((const unsigned char *)text, strlen(text), code);
}

/* It runs first, so that the decoder is opened under confinement, as in "aibox-guard visible". */
static void it_works_with_no_right_to_open_a_file(void **state)
{
	pid_t child = fork();
	uint32_t code;
	int status;

	(void)state;
	if (child == 0) {
		confine(&(struct confinement){0});
		_exit(decode("\xc2\x9b", &code) == 2 && code == 0x9b ? 0 : 1);
	}
	assert_int_equal(waitpid(child, &status, 0), child);
	assert_int_equal(status, 0);
}

static void one_character_is_taken_whatever_follows(void **state)
{
	static const struct {
		const char *text;
		size_t length;
		uint32_t code;
	} cases[] = {
		{"a\xff", 1, 'a'},           {"\xc3\xa9\xc3\xa9", 2, 0xe9},
		{"\xc3\xa9\xff", 2, 0xe9},   {"\xef\xbb\xbfx", 3, 0xfeff},
		{"\xef\xbf\xbf", 3, 0xffff}, {"\xf4\x8f\xbf\xbf", 4, 0x10ffff},
	};
	uint32_t code;

	(void)state;
	for (size_t index = 0; index < COUNT_OF(cases); index++) {
		assert_int_equal(decode(cases[index].text, &code), cases[index].length);
		assert_int_equal(code, cases[index].code);
	}
}

static void stray_overlong_cut_and_surrogate_forms_are_no_character(void **state)
{
	static const char *const malformed[] = {
		"\x9b",     "\xff",     "\xc0\x9b",     "\xe0\x80\x9b",     "\xf0\x80\x80\x9b",
		"\xc3\x1b", "\xe2\x80", "\xed\xa0\x80", "\xf4\x90\x80\x80", "\xf8\x88\x80\x80\x80",
	};
	uint32_t code;

	(void)state;
	for (size_t index = 0; index < COUNT_OF(malformed); index++) {
		assert_int_equal(decode(malformed[index], &code), 0);
		/* Nothing of it is kept for the next call. */
		assert_int_equal(decode("\x80", &code), 0);
	}
	assert_int_equal(utf8_decode((const unsigned char *)"\xc3\xa9", 1, &code), 0);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(it_works_with_no_right_to_open_a_file),
		cmocka_unit_test(one_character_is_taken_whatever_follows),
		cmocka_unit_test(stray_overlong_cut_and_surrogate_forms_are_no_character),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
