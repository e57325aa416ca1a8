#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include <cmocka.h>

#include "guest-net/addresses.h"
#include "guest-net/dns.h"

static int file;
static struct names *names;

static int open_table(void **state)
{
	(void)state;
	file = memfd_create("names", MFD_CLOEXEC);
	names = names_open(file);
	return 0;
}

static int close_table(void **state)
{
	(void)state;
	names_close(names);
	return close(file);
}

static void a_full_table_forgets_the_idlest_name_and_retires_its_address(void **state)
{
	char name[NAME_SIZE];
	uint32_t busy = names_address_for(names, "busy.test");
	uint32_t idle = names_address_for(names, "idle.test");

	(void)state;
	for (int i = 0; i < NAMES_CAPACITY - 1; i++) {
		snprintf(name, sizeof(name), "%d.test", i);
		assert_true(is_stand_in(names_address_for(names, name)));
		assert_true(names_name_for(names, busy, name));
	}
	assert_string_equal(name, "busy.test");
	assert_false(names_name_for(names, idle, name));
}

static void a_damaged_file_is_emptied(void **state)
{
	char name[NAME_SIZE];
	uint32_t address = names_address_for(names, "one.test");

	(void)state;
	names_close(names);
	assert_int_equal(pwrite(file, "?", 1, 0), 1);
	names = names_open(file);
	assert_false(names_name_for(names, address, name));
}

/* The reply's code, for a name in wire form. */
static int code_for(const char *name)
{
	uint8_t query[DNS_SIZE] = {[5] = 1}, reply[DNS_SIZE];
	size_t end = 12 + (size_t)sprintf((char *)query + 12, "%s", name) + 1;

	query[end + 1] = query[end + 3] = 1;
	assert_true(dns_answer(names, query, end + 4, reply) >= 12);
	return reply[3] & 15;
}

static void only_plain_names_get_an_address(void **state)
{
	(void)state;
	assert_int_equal(code_for("\3A_b\4test"), 0);
	assert_int_equal(code_for("\3a b\4test"), 3);
	assert_int_equal(code_for("\3a\r\n\4test"), 3);
	assert_int_equal(code_for("\3a.b\4test"), 3);
	assert_int_equal(code_for("\1a\7invalid"), 3);
	assert_int_equal(code_for("\300\14"), 1);
}

#define TEST(name) cmocka_unit_test_setup_teardown(name, open_table, close_table)

int main(void)
{
	const struct CMUnitTest tests[] = {
		TEST(a_full_table_forgets_the_idlest_name_and_retires_its_address),
		TEST(a_damaged_file_is_emptied),
		TEST(only_plain_names_get_an_address),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
