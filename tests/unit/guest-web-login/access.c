#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

#include "common/util.h"
#include "guest-web-login/access.h"

#define PASSWORD "0123456789abcdef"
#define COOKIE "name=fedcba9876543210"
#define WITH_COOKIE "Cookie: " COOKIE "\r\n"

static const struct secrets secrets = {PASSWORD, COOKIE, "", NULL};

static enum access decide(const char *request_line, const char *headers)
{
	static struct http_head head;
	char *text = xasprintf("%s HTTP/1.1\r\nHost: 127.0.0.1:4096\r\n%s\r\n", request_line, headers);

	assert_null(http_parse_request(text, strlen(text), &head));
	enum access access = access_decide(&head, &secrets);

	free(text);
	return access;
}

static void only_the_whole_cookie_admits(void **state)
{
	(void)state;
	assert_int_equal(decide("GET /", "Cookie: name=old; " COOKIE "; z=1\r\n"), ACCESS_GRANTED);
	assert_int_equal(decide("GET /", "Cookie: x" COOKIE "\r\n"), ACCESS_ANONYMOUS);
	assert_int_equal(decide("GET /", "Cookie: name=fedcba987654321\r\n"), ACCESS_ANONYMOUS);
	assert_int_equal(decide("GET /", "Cookie: ;;\r\n"), ACCESS_ANONYMOUS);
}

static void another_page_may_only_link_here(void **state)
{
	static const char *const foreign[] = {
		WITH_COOKIE "Origin: http://127.0.0.1:4097\r\n",
		WITH_COOKIE "Origin: http://127.0.0.1:4096.example.org\r\n",
		WITH_COOKIE "Origin: null\r\n",
		WITH_COOKIE "Sec-Fetch-Site: same-site\r\nSec-Fetch-Dest: iframe\r\n",
		WITH_COOKIE "Sec-Fetch-Site: cross-site\r\nSec-Fetch-Dest: script\r\n",
	};
	static const char link[] = WITH_COOKIE "Sec-Fetch-Site: same-site\r\nSec-Fetch-Dest: document\r\n";

	(void)state;
	for (size_t i = 0; i < COUNT_OF(foreign); i++)
		assert_int_equal(decide("GET /", foreign[i]), ACCESS_FOREIGN);
	assert_int_equal(decide("POST /", link), ACCESS_FOREIGN);
	assert_int_equal(decide("GET /", link), ACCESS_GRANTED);
	assert_int_equal(decide("POST /", WITH_COOKIE "Origin: https://127.0.0.1:4096\r\n"), ACCESS_GRANTED);
}

static void a_ticket_names_no_other_file(void **state)
{
	(void)state;
	assert_int_equal(decide("GET " TICKET_PREFIX PASSWORD PASSWORD "/", ""), ACCESS_TICKET);
	assert_int_equal(decide("GET " TICKET_PREFIX PASSWORD "/../../../.bashrc", ""), ACCESS_ANONYMOUS);
}

static void a_login_leads_to_no_other_site(void **state)
{
	(void)state;
	assert_string_equal(access_local_path("/a//b?c"), "/a//b?c");
	assert_string_equal(access_local_path("//example.org"), "/");
	assert_string_equal(access_local_path("/\\example.org"), "/");
	assert_string_equal(access_local_path("http://example.org"), "/");
	assert_string_equal(access_local_path(""), "/");
}

static void a_pasted_password_may_have_spaces(void **state)
{
	(void)state;
	assert_true(access_form_is_right("password=+" PASSWORD "++", &secrets));
	assert_false(access_form_is_right("password=++", &secrets));
	assert_false(access_form_is_right("password=" PASSWORD "0", &secrets));
}

static void basic_is_padded_for_each_length(void **state)
{
	static const char *const cases[][2] = {{"a", "Basic YTowMTIzNDU2Nzg5YWJjZGVm"},
	                                       {"ab", "Basic YWI6MDEyMzQ1Njc4OWFiY2RlZg=="},
	                                       {"abc", "Basic YWJjOjAxMjM0NTY3ODlhYmNkZWY="}};

	(void)state;
	for (size_t i = 0; i < COUNT_OF(cases); i++) {
		char text[] = PASSWORD "\n" COOKIE "\ncommand\n";
		struct secrets parsed;

		assert_true(secrets_parse(text, cases[i][0], &parsed));
		assert_string_equal(parsed.authorization, cases[i][1]);
		free(parsed.authorization);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(only_the_whole_cookie_admits),
		cmocka_unit_test(another_page_may_only_link_here),
		cmocka_unit_test(a_ticket_names_no_other_file),
		cmocka_unit_test(a_login_leads_to_no_other_site),
		cmocka_unit_test(a_pasted_password_may_have_spaces),
		cmocka_unit_test(basic_is_padded_for_each_length),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
