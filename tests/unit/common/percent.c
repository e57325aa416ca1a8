#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>

#include <cmocka.h>

#include "common/percent.h"

static void escapes_are_decoded_once_and_a_stray_sign_stays(void **state)
{
	char text[] = "%41%2f%2F+%2541%zz%4%", with_nul[] = "a%00b";

	(void)state;
	assert_int_equal(percent_decode(text), 13);
	assert_string_equal(text, "A//+%41%zz%4%");
	assert_int_equal(percent_decode(with_nul), 3);
	assert_memory_equal(with_nul, "a\0b", 4);
}

static void every_byte_comes_back_from_its_encoding(void **state)
{
	char bytes[256] = "", text[3 * 255 + 1];

	(void)state;
	percent_encode(text, "a b\xe9%", "ab");
	assert_string_equal(text, "a%20b%E9%25");
	percent_encode(text, "", "ab");
	assert_string_equal(text, "");
	for (int byte = 1; byte < 256; byte++)
		bytes[byte - 1] = (char)byte;
	percent_encode(text, bytes, "");
	assert_int_equal(percent_decode(text), 255);
	assert_string_equal(text, bytes);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(escapes_are_decoded_once_and_a_stray_sign_stays),
		cmocka_unit_test(every_byte_comes_back_from_its_encoding),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
