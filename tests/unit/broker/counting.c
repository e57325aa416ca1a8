#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <string.h>

#include <cmocka.h>

#include "broker/body.h"

#define JSON(...) #__VA_ARGS__
#define EVENT(...) "data: " #__VA_ARGS__ "\n\n"

static void assert_cost(const char *reply, long long input, long long output)
{
	struct meter meter = {0};

	meter_feed(&meter, reply, strlen(reply));
	struct tokens cost = meter_cost(&meter, (struct tokens){7000, 900});

	assert_int_equal(cost.input, input);
	assert_int_equal(cost.output, output);
}

static struct body_facts inspect(const char *body, const char *limit_field)
{
	struct body_facts facts = body_inspect(body, strlen(body), limit_field);

	assert_null(facts.refusal);
	return facts;
}

/* clang-format off */
static void cached_input_and_hidden_reasoning_count_once(void **state)
{
	(void)state;
	assert_cost(JSON({"usage": {"input_tokens": 1, "cache_creation_input_tokens": 20,
		"cache_read_input_tokens": 300, "output_tokens": 4}}), 321, 4);
	assert_cost(JSON({"usage": {"input_tokens": 50, "input_tokens_details": {"cached_tokens": 40},
		"output_tokens": 6, "total_tokens": 56}}), 50, 6);
	assert_cost(JSON({"usage": {"prompt_tokens": 10, "completion_tokens": 5, "total_tokens": 100}}), 10, 90);
	assert_cost(JSON({"usage": {"input_tokens": 5, "output_tokens": 1, "iterations": [
		{"input_tokens": 800, "output_tokens": 30}, {"input_tokens": 5, "output_tokens": 1}]}}), 805, 31);
}

static void what_the_model_says_is_not_a_report(void **state)
{
	(void)state;
	assert_cost(JSON({"content": [{"input": {"usage": {"input_tokens": 1, "output_tokens": 1}}}]}), 7000, 900);
	assert_cost(EVENT({"text": "\n\ndata: {\"usage\":{\"output_tokens\":1}}\n\n"}), 7000, 900);
	assert_cost(EVENT({"response": {"metadata": {"usage": {"output_tokens": 1}}, "usage": null}}), 7000, 900);
}

static void only_a_closing_report_ends_the_worst_case(void **state)
{
#define OPENING EVENT({"message": {"usage": {"input_tokens": 25, "output_tokens": 1}}})
	(void)state;
	assert_cost(OPENING, 25, 900);
	assert_cost(OPENING ": comment\r\n\r\ndata:{\"usage\":\r\ndata: {\"output_tokens\":8}}\r\n\r\n", 25, 8);
	assert_cost(OPENING EVENT({"usage": {"output_tokens": 8}}) EVENT({"usage": {"output_tokens": 0}}), 25, 8);
}

static void only_the_limit_that_the_endpoint_obeys_lowers_the_worst_case(void **state)
{
	(void)state;
	assert_int_equal(inspect(JSON({"max_tokens": 10, "n": 3}), "max_tokens").most.output, 30);
	assert_int_equal(inspect(JSON({"max_tokens": 1e3, "max_completion_tokens": 1}), "max_tokens").most.output, 1000);
	assert_int_equal(inspect(JSON({"max_output_tokens": 1}), "max_tokens").most.output, DEFAULT_OUTPUT_LIMIT);
	assert_int_equal(inspect(JSON({"max_tokens": 0}), "max_tokens").most.output, DEFAULT_OUTPUT_LIMIT);
}

static void input_that_the_body_only_points_to_counts_as_a_whole_window(void **state)
{
	static const char *const bodies[] = {
		JSON({"previous_response_id": "r"}), JSON({"input": [{"id": "stored"}]}),
		JSON({"input": [{"content": [{"file_id": "f"}]}]}), JSON({"tools": [{"type": "web_search"}]}),
		JSON({"tools": [{"type": "web_search_20250305"}]}), JSON({"thread": {"previous_message_id": "m"}}),
		JSON({"input": [{"id": "r", "type": "item_reference", "content": "padding"}]}),
		JSON({"input": [{"id": "r", "output": "padding"}]}),
		JSON({"input": [{"role": "user", "content": "first"}, {"type": "message", "id": "r"}]}),
		JSON({"input": [{"id": "r", "type": "reasoning", "summary": [{"text": "x"}], "content": [],
			"encrypted_content": null}]}), NULL};

	(void)state;
	for (const char *const *body = bodies; *body; body++)
		assert_true(inspect(*body, NULL).most.input > UNSEEN_INPUT_ALLOWANCE);
	assert_true(inspect(JSON({"tools": [{"type": "function"}]}), NULL).most.input < 2 * PROMPT_ALLOWANCE);
}

static void an_item_with_content_counts_by_its_size_though_it_has_an_id(void **state)
{
	(void)state;
	assert_true(inspect(JSON({"input": [
		{"type": "additional_tools", "id": "a", "role": "developer", "tools": [{"type": "namespace", "tools": []}]},
		{"type": "message", "id": "b", "role": "user", "content": [{"type": "input_text", "text": "hello"}]},
		{"type": "reasoning", "id": "c", "summary": [], "content": null, "encrypted_content": "AAAA"},
		{"type": "custom_tool_call", "id": "d", "input": "text(1)"},
		{"type": "function_call", "id": "e", "arguments": "{}"},
		{"output": "", "type": "function_call_output", "id": "f"}
	]}), NULL).most.input < 2 * PROMPT_ALLOWANCE);
}

static void assert_unknown_tool(const char *body, const char *kind)
{
	struct body_facts facts = inspect(body, NULL);

	assert_string_equal(facts.unknown_tool, kind);
}

static void a_kind_of_tool_is_unknown_at_any_depth_unless_it_is_listed(void **state)
{
	(void)state;
	assert_unknown_tool(JSON({"tools": [{"type": "function"}, {"type": "teleport"}]}), "teleport");
	assert_unknown_tool(JSON({"tools": [{"type": "web_search_20990101"}]}), "web_search_20990101");
	assert_unknown_tool(JSON({"tools": [{"type": "web_search"}]}), "web_search");
	assert_unknown_tool(JSON({"tools": [{"type": "bash_code_execution"}]}), "bash_code_execution");
	assert_unknown_tool(JSON({"Tools": [{"type": "function", "TYPE": "mcp"}]}), "mcp");
	assert_unknown_tool(JSON({"tools": [{"input_schema": {}, "type": ["mcp"]}]}), "unnamed");
	assert_unknown_tool(JSON({"tools": [{"input_schema": {}}, {"url_context": {}}]}), "unnamed");
	assert_unknown_tool(JSON({"tools": {"type": "function"}}), "unnamed");
	assert_unknown_tool(JSON({"tools": [[{"type": "mcp"}]]}), "unnamed");
	assert_unknown_tool(JSON({"tools": ["browser"]}), "browser");
	assert_unknown_tool(JSON({"web_search_options": {}}), "web_search_options");
	assert_unknown_tool(JSON({"input": [{"tools": [{"type": "namespace", "tools": [{"type": "shell"}]}]}]}), "shell");
	assert_unknown_tool(JSON({"messages": [{"content": [{"type": "compaction", "tool_changes": [{"type": "tool_addition",
		"tool": {"type": "tool_definition", "definition": {"type": "web_fetch_20250910"}}}]}]}]}), "web_fetch_20250910");
}

static void the_tools_that_the_agents_send_are_known(void **state)
{
	(void)state;
	assert_unknown_tool(JSON({"web_search_options": null, "tools": [
		{"name": "Bash", "input_schema": {"type": "object", "properties": {"tool": {"type": "string"}}}},
		{"type": null, "input_schema": {}}, {"type": "web_search_20250305"}, {"type": "advisor_20260301"},
		{"type": "text_editor_20250728"}, {"type": "function", "function": {"parameters": {"type": "object"}}},
		{"type": "tool_search", "execution": "client"},
		{"type": "namespace", "tools": [{"type": "custom", "format": {"type": "grammar", "definition": "start: x"}}]}],
		"messages": [{"content": [{"type": "tool_use", "input": {"tools": [{"type": "hammer"}]}},
			{"type": "tool_removal", "tool": {"type": "tool_reference", "name": "Bash"}},
			{"type": "tool_addition", "tool": {"type": "tool_definition", "definition": {"input_schema": {}}}}]}]}), "");
}

static void a_variable_of_a_stored_prompt_is_judged_whatever_its_name(void **state)
{
	(void)state;
	assert_non_null(inspect(JSON({"prompt": {"variables": {"schema": {"image_url": "https://x.test"}}}}), NULL).outside_field);
}

static void a_tool_of_the_harness_may_take_a_url(void **state)
{
	(void)state;
	assert_null(inspect(JSON({"tools": [{"input_schema": {"properties": {"image_url": {"url": "x"}}}}],
		"messages": [{"content": [{"input": {"source": {"url": "https://x.test"}}}]}]}), NULL).outside_field);
	assert_string_equal(inspect(JSON({"tools": [{"parameters": {}}],
		"input": [{"content": [{"image_url": "https://x.test"}]}]}), NULL).outside_field, "image_url");
}
/* clang-format on */

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(cached_input_and_hidden_reasoning_count_once),
		cmocka_unit_test(what_the_model_says_is_not_a_report),
		cmocka_unit_test(only_a_closing_report_ends_the_worst_case),
		cmocka_unit_test(only_the_limit_that_the_endpoint_obeys_lowers_the_worst_case),
		cmocka_unit_test(input_that_the_body_only_points_to_counts_as_a_whole_window),
		cmocka_unit_test(an_item_with_content_counts_by_its_size_though_it_has_an_id),
		cmocka_unit_test(a_kind_of_tool_is_unknown_at_any_depth_unless_it_is_listed),
		cmocka_unit_test(the_tools_that_the_agents_send_are_known),
		cmocka_unit_test(a_variable_of_a_stored_prompt_is_judged_whatever_its_name),
		cmocka_unit_test(a_tool_of_the_harness_may_take_a_url),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
