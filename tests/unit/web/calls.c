#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdio.h>
#include <string.h>

#include <cmocka.h>

#include "web/reply.h"
#include "web/request.h"

/* The words with '|' after each and then the secret, or the refusal. */
static const char *outcome(const char *path, const char *input)
{
	static char text[2 * VALUE_LIMIT];
	const struct route *route = routes;
	FILE *out = fmemopen(text, sizeof(text), "w");
	struct call call;

	while (strcmp(route->path, path) != 0)
		route++;
	struct refusal refusal = strcmp(route->method, "GET") == 0
	                                 ? call_parse(&call, route, input, NULL, 0)
	                                 : call_parse(&call, route, NULL, input, strlen(input));

	for (const char *const *word = call.words; *word && !refusal.status; word++)
		fprintf(out, "%s|", *word);
	fputs(refusal.status ? refusal.message : call.secret ? call.secret : "", out);
	fclose(out);
	json_decref(call.fields);
	return text;
}

static void fields_become_words(void **state)
{
	(void)state;
	assert_string_equal(
		outcome("/net/allow", "{\"rule\":\"a b\",\"for\":\"1h\",\"private\":true,\"global\":false}"),
		"net|allow|a b|--for|1h|--private|");
	assert_string_equal(outcome("/snapshot/create", ""), "snapshot|create|");
	assert_string_equal(outcome("/net/log", "last=%35+0&blocked"),
	                    "net|log|--json|--blocked|--last|5 0|");
}

static void a_secret_is_no_word_and_may_start_with_a_dash(void **state)
{
	(void)state;
	assert_string_equal(outcome("/setup", "{\"password\":\"-x\"}"), "setup|--yes|--sudo-stdin|-x");
	assert_string_equal(outcome("/setup", "{}"), "setup|--yes|");
	assert_string_equal(outcome("/setup", "{\"password\":\"a\\nb\"}"),
	                    "'password' must not hold a control character");
}

static void a_bad_field_is_named(void **state)
{
	char query[VALUE_LIMIT + 16];

	(void)state;
	assert_string_equal(outcome("/undo", "{}"), "'run' is missing");
	assert_string_equal(outcome("/undo", "{\"run\":1}"), "'run' must be text, and not empty");
	assert_string_equal(outcome("/undo", "{\"run\":\"\"}"), "'run' must be text, and not empty");
	assert_string_equal(outcome("/shutdown", "{\"force\":\"no\"}"), "'force' must be true or false");
	assert_string_equal(outcome("/undo", "{\"run\":\"1\",\"yes\":false}"), "/undo has no field 'yes'");
	snprintf(query, sizeof(query), "run=%0*d", (int)VALUE_LIMIT, 1);
	assert_memory_equal(outcome("/undo/plan", query), "undo|000", 8);
	snprintf(query, sizeof(query), "run=%0*d", (int)VALUE_LIMIT + 1, 1);
	assert_string_equal(outcome("/undo/plan", query), "'run' is over the limit of 4000 bytes");
}

static void an_odd_query_is_refused(void **state)
{
	static const char *const queries[] = {"run=%",   "run=%4",      "run=%zz", "run=1%002",
	                                      "run=%ff", "run=1&run=2", NULL};

	(void)state;
	for (const char *const *query = queries; *query; query++)
		assert_string_equal(outcome("/undo/plan", *query),
		                    "the query is malformed, or repeats a field");
}

static void only_a_post_starts_a_job(void **state)
{
	(void)state;
	for (const struct route *route = routes; route->path; route++) {
		assert_null(route->words[ROUTE_WORD_LIMIT - 1]);
		if (route->kind == ROUTE_JOB || route->kind == ROUTE_REPORT ||
		    route->kind == ROUTE_JOB_CANCEL)
			assert_string_equal(route->method, "POST");
	}
}

static void bytes_that_are_not_utf8_are_replaced_alone(void **state)
{
	static const char bytes[] = "\xa9 \xc3\xa9 \0 \xed\xa0\x80 \xf4\x90\x80\x80 \xc3";
	json_t *text = text_of(bytes, sizeof(bytes) - 1);

	(void)state;
	assert_string_equal(json_string_value(text), "? \xc3\xa9 ? ??? ???? ?");
	json_decref(text);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(fields_become_words),
		cmocka_unit_test(a_secret_is_no_word_and_may_start_with_a_dash),
		cmocka_unit_test(a_bad_field_is_named),
		cmocka_unit_test(an_odd_query_is_refused),
		cmocka_unit_test(only_a_post_starts_a_job),
		cmocka_unit_test(bytes_that_are_not_utf8_are_replaced_alone),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
