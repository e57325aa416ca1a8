#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <string.h>

#include <cmocka.h>

#include "proxy/hello.h"

#define NAME_A "\0\0\0\6\0\4\0\0\1a"
#define OTHER_EXTENSION "\0\x2b\0\1x"
#define HELLO_WITH(extensions, record_size) build(extensions, sizeof(extensions) - 1, record_size)

static uint8_t wire[2 * HELLO_LIMIT];
static struct endpoint name;

/* Puts a ClientHello into wire, in records of at most that size, and returns its length. */
static size_t build(const char *extensions, size_t extensions_length, size_t record_size)
{
	uint8_t message[256] = {
		1, 0, 0, 0, 3, 3, [38] = 0, 0, 2, 0x13, 1, 1, 0, 0, (uint8_t)extensions_length};
	size_t length = 47 + extensions_length, written = 0;

	memcpy(message + 47, extensions, extensions_length);
	message[3] = (uint8_t)(length - 4);
	for (size_t at = 0; at < length; at += record_size) {
		size_t size = length - at < record_size ? length - at : record_size;

		memcpy(wire + written, (uint8_t[]){22, 3, 1, 0, (uint8_t)size}, 5);
		memcpy(wire + written + 5, message + at, size);
		written += 5 + size;
	}
	return written;
}

static void the_name_is_found_however_the_hello_is_split(void **state)
{
	(void)state;
	for (size_t record_size = 1; record_size < 70; record_size++) {
		size_t length = HELLO_WITH(OTHER_EXTENSION NAME_A, record_size);

		for (size_t part = 0; part < length; part++)
			assert_int_equal(hello_server_name(wire, part, &name), HELLO_INCOMPLETE);
		assert_int_equal(hello_server_name(wire, length, &name), HELLO_NAMED);
		assert_string_equal(name.host, "a");
	}
}

static void a_hello_that_could_be_read_two_ways_is_malformed(void **state)
{
	(void)state;
	assert_int_equal(hello_server_name(wire, HELLO_WITH(OTHER_EXTENSION, 99), &name), HELLO_UNNAMED);
	assert_int_equal(hello_server_name(wire, HELLO_WITH(NAME_A NAME_A, 99), &name), HELLO_MALFORMED);
	assert_int_equal(hello_server_name(wire, HELLO_WITH("\0\0\0\x0a\0\x08\0\0\1a\0\0\1b", 99), &name),
	                 HELLO_MALFORMED);
	assert_int_equal(hello_server_name(wire, HELLO_WITH("\0\0\0\x08\0\6\0\0\3a\0b", 99), &name),
	                 HELLO_MALFORMED);
	assert_int_equal(hello_server_name(wire, HELLO_WITH(NAME_A "\0", 99), &name), HELLO_MALFORMED);
}

static void only_what_no_tls_server_takes_goes_unread(void **state)
{
	(void)state;
	assert_int_equal(hello_server_name((const uint8_t *)"SSH-2.0", 7, &name), HELLO_NOT_TLS);
	assert_int_equal(hello_server_name((const uint8_t *)"\x14\3\3", 3, &name), HELLO_MALFORMED);
	assert_int_equal(hello_server_name((const uint8_t *)"\x80\x20\1", 3, &name), HELLO_MALFORMED);
	assert_int_equal(hello_server_name((const uint8_t *)"\x16\3\1\0\0", 5, &name), HELLO_MALFORMED);
	memcpy(wire, (uint8_t[]){22, 3, 1, 0xff, 0xff}, 5);
	assert_int_equal(hello_server_name(wire, HELLO_LIMIT - 1, &name), HELLO_INCOMPLETE);
	assert_int_equal(hello_server_name(wire, HELLO_LIMIT, &name), HELLO_MALFORMED);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(the_name_is_found_however_the_hello_is_split),
		cmocka_unit_test(a_hello_that_could_be_read_two_ways_is_malformed),
		cmocka_unit_test(only_what_no_tls_server_takes_goes_unread),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
