#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <string.h>

#include <cmocka.h>

#include "common/number.h"
#include "common/util.h"
#include "scratch.h"

static void only_digits_make_a_number(void **state)
{
	static const char *const refused[] = {NULL,  "",    "+1",  "-1",  "-0", " 1", "1 ",
	                                      "1\n", "0x1", "1e3", "1.0", "/",  ":"};

	(void)state;
	assert_int_equal(number_parse("0", 9), 0);
	assert_int_equal(number_parse("010", 99), 10);
	for (size_t index = 0; index < COUNT_OF(refused); index++) {
		assert_int_equal(number_parse(refused[index], LLONG_MAX), -1);
		assert_int_equal(number_or(refused[index], LLONG_MAX, 7), 7);
	}
	assert_int_equal(number_or("0", 9, 7), 0);
	assert_int_equal(number_parse_bytes("123.lock", 2, 999), 12);
	assert_int_equal(number_parse_bytes("1\0", 2, 999), -1);
}

static void a_number_past_the_limit_never_wraps_round(void **state)
{
	(void)state;
	assert_int_equal(number_parse("65535", UINT16_MAX), 65535);
	assert_int_equal(number_parse("65536", UINT16_MAX), -1);
	assert_int_equal(number_parse("0", -1), -1);
	assert_int_equal(number_parse("9223372036854775807", LLONG_MAX), LLONG_MAX);
	assert_int_equal(number_parse("9223372036854775808", LLONG_MAX), -1);
	assert_int_equal(number_parse("18446744073709551617", LLONG_MAX), -1);
}

static void hexadecimal_is_lower_case_and_fits_64_bits(void **state)
{
	static const char *const refused[] = {"", "A", "0x1", "g", " 1", "-1", "00000000000000001"};
	uint64_t number;

	(void)state;
	assert_true(number_parse_hex("fedcba9876543210", 16, &number));
	assert_int_equal(number, UINT64_C(0xfedcba9876543210));
	for (size_t index = 0; index < COUNT_OF(refused); index++)
		assert_false(number_parse_hex(refused[index], strlen(refused[index]), &number));
}

static void each_byte_is_the_digit_that_libc_says(void **state)
{
	(void)state;
	for (int byte = 0; byte < 256; byte++) {
		char text[] = {(char)byte, '\0'}, *end;
		long value = strtol(text, &end, 16);

		assert_int_equal(hex_digit(*text), end == text ? -1 : value);
	}
}

static void a_file_gives_its_first_line(void **state)
{
	FILE *file = fopen("limit", "w");

	(void)state;
	assert_int_equal(number_in_file("limit", 9999), -1);
	fputs("8192\nmore\n", file);
	fclose(file);
	assert_int_equal(number_in_file("limit", 9999), 8192);
	assert_int_equal(number_in_file("limit", 8191), -1);
	assert_int_equal(number_in_file("missing", 9999), -1);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(only_digits_make_a_number),
		cmocka_unit_test(a_number_past_the_limit_never_wraps_round),
		cmocka_unit_test(hexadecimal_is_lower_case_and_fits_64_bits),
		cmocka_unit_test(each_byte_is_the_digit_that_libc_says),
		in_scratch_folder(a_file_gives_its_first_line),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
