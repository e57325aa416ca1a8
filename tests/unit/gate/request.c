#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <string.h>

#include <cmocka.h>

#include "gate/request.h"

static struct request request;

#define PARSE(text) request_parse(text, sizeof(text) - 1, &request)

static void lengths_are_bounded(void **state)
{
	(void)state;
	assert_int_equal(request_length("002f"), 43);
	assert_int_equal(request_length("0400"), 1020);
	assert_int_equal(request_length("0401"), 0);
	assert_int_equal(request_length("0003"), 0);
	assert_int_equal(request_length("-001"), 0);
	assert_int_equal(request_length("GET "), 0);
}

static void a_fetch_and_a_push_are_read(void **state)
{
	(void)state;
	assert_true(PARSE("git-upload-pack /example.org/a b\n$(c)\xff\0host=x\0\0version=2\0"));
	assert_string_equal(request.repository, "example.org/a%20b%0A%24%28c%29%FF");
	assert_true(request.version_2 && !request.push);
	assert_true(PARSE("git-receive-pack /example.org/app.git\0host=x\0"));
	assert_true(!request.version_2 && request.push);
}

static void nothing_else_is(void **state)
{
	(void)state;
	assert_false(PARSE("git-upload-archive /example.org/app\0"));
	assert_false(PARSE("git-upload-pack /example.org/app"));
	assert_false(PARSE("git-upload-pack example.org/app\0"));
	assert_false(PARSE("git-upload-pack /\0"));
	memset(request.repository, 'a', sizeof(request.repository));
	assert_false(request_repository_is_plain(&request));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(lengths_are_bounded),
		cmocka_unit_test(a_fetch_and_a_push_are_read),
		cmocka_unit_test(nothing_else_is),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
