/* A body that passes means to another parser what we took it to mean. */
#include <assert.h>
#include <jansson.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include "broker/body.h"

static void check_usage_is_asked_for(const char *text, size_t size, const struct body_facts *facts)
{
	size_t added = strlen(facts->usage_request);
	char *edited = malloc(size + added), *end;

	assert(edited && facts->options_start <= facts->options_end && facts->options_end <= size);
	end = mempcpy(edited, text, facts->options_start);
	end = mempcpy(end, facts->usage_request, added);
	end = mempcpy(end, text + facts->options_end, size - facts->options_end);
	json_t *request = json_loadb(edited, (size_t)(end - edited), 0, NULL);

	assert(json_is_true(json_object_get(json_object_get(request, "stream_options"), "include_usage")));
	json_decref(request);
	free(edited);
}

static void check_no_tool_fetches(const json_t *tools)
{
	for (size_t index = 0; index < json_array_size(tools); index++) {
		const char *kind = json_string_value(json_object_get(json_array_get(tools, index), "type"));

		assert(!kind || !(strstr(kind, "fetch") || strstr(kind, "mcp")));
	}
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct body_facts facts = body_inspect((const char *)data, size, "max_tokens");
	json_t *request = facts.refusal ? NULL : json_loadb((const char *)data, size, 0, NULL);

	if (!request)
		return 0;
	json_int_t limit = json_integer_value(json_object_get(request, "max_tokens"));

	assert(facts.streams == json_is_true(json_object_get(request, "stream")));
	assert(!json_is_true(json_object_get(request, "background")));
	assert(facts.outside_field || json_array_size(json_object_get(request, "mcp_servers")) == 0);
	assert(facts.most.input > (long long)size);
	assert(facts.most.output >= (limit < JSON_MAX_COUNT ? limit : JSON_MAX_COUNT));
	assert(facts.most.output >= DEFAULT_OUTPUT_LIMIT ||
	       json_is_number(json_object_get(request, "max_tokens")));
	if (!*facts.unknown_tool)
		check_no_tool_fetches(json_object_get(request, "tools"));
	if (facts.streams)
		check_usage_is_asked_for((const char *)data, size, &facts);
	json_decref(request);
	return 0;
}
