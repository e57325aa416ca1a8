#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

#include "web/reply.h"
#include "web/request.h"

/* The words with '|' after each and then what goes to stdin, or the refusal. */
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
	const char *for_stdin = call.prompt ? call.prompt : call.secret;

	fputs(refusal.status ? refusal.message : for_stdin ? for_stdin : "", out);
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

static void a_prompt_is_no_word_and_may_hold_any_text(void **state)
{
	(void)state;
	assert_string_equal(outcome("/tasks/continue", "{\"id\":\"1\",\"prompt\":\"--yes\\n\\tb\"}"),
	                    "tasks|continue|1|--detach|--file|-|--yes\n\tb");
	assert_string_equal(outcome("/tasks/start", "{}"), "'prompt' is missing");
	assert_string_equal(outcome("/tasks/start", "{\"prompt\":\"\"}"),
	                    "'prompt' must be text, and not empty");
	assert_string_equal(outcome("/tasks/start", "{\"prompt\":[\"a\"]}"),
	                    "'prompt' must be text, and not empty");
}

static const char *outcome_of_models(size_t count)
{
	json_t *fields = json_pack("{ss s[]}", "prompt", "p", "model");

	while (count--)
		json_array_append_new(json_object_get(fields, "model"), json_string("m"));
	char *body = json_dumps(fields, 0);
	const char *text = outcome("/tasks/start", body);

	free(body);
	json_decref(fields);
	return text;
}

static void a_list_repeats_its_option(void **state)
{
	(void)state;
	assert_string_equal(outcome("/tasks/start", "{\"prompt\":\"p\",\"harness\":[\"a\",\"b\"]}"),
	                    "task|--detach|--file|-|--harness|a|--harness|b|p");
	assert_string_equal(outcome("/tasks/start", "{\"prompt\":\"p\",\"harness\":[\"a\",\"-b\"]}"),
	                    "'harness' must not start with '-'");
	assert_string_equal(outcome("/tasks/start", "{\"prompt\":\"p\",\"harness\":[1]}"),
	                    "'harness' must be text, and not empty");
	assert_string_equal(outcome("/tasks/start", "{\"prompt\":\"p\",\"harness\":\"a\"}"),
	                    "'harness' must be a list of at most 32 texts");
	assert_int_equal(strlen(outcome_of_models(LIST_LIMIT)),
	                 strlen("task|--detach|--file|-|p") + LIST_LIMIT * strlen("--model|m|"));
	assert_string_equal(outcome_of_models(LIST_LIMIT + 1), "'model' must be a list of at most 32 texts");
}

static void a_relative_folder_is_refused(void **state)
{
	(void)state;
	assert_string_equal(outcome("/box/create", "{\"name\":\"a\",\"share\":\"code\"}"),
	                    "'share' must be a full path, or one that starts with ~/");
	assert_string_equal(outcome("/box/create", "{\"name\":\"a\",\"share\":\"~/code\"}"),
	                    "box|create|a|--share|~/code|--yes|");
	assert_string_equal(outcome("/box/create", "{\"name\":\"a\"}"), "box|create|a|--yes|");
	assert_string_equal(outcome("/config/share", "{\"value\":\"none\"}"), "config|set|share|none|");
	assert_string_equal(outcome("/config/share", ""), "'value' is missing");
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
		    route->kind == ROUTE_JOB_CANCEL || route->kind == ROUTE_JOB_DISMISS)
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
		cmocka_unit_test(a_prompt_is_no_word_and_may_hold_any_text),
		cmocka_unit_test(a_list_repeats_its_option),
		cmocka_unit_test(a_relative_folder_is_refused),
		cmocka_unit_test(a_bad_field_is_named),
		cmocka_unit_test(an_odd_query_is_refused),
		cmocka_unit_test(only_a_post_starts_a_job),
		cmocka_unit_test(bytes_that_are_not_utf8_are_replaced_alone),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
