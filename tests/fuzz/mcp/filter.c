/*
 * Each line is a message: from the server if it starts with "<", else from the guest. Whatever they say,
 * the server is asked for no tool but "echo", and the guest is sent no request and told of no other tool.
 */
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include "mcp/filter.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static void require(bool condition)
{
	if (!condition)
		abort();
}

static void check(void *context, enum side to, const char *text)
{
	json_t *message = rpc_parse(text, strlen(text));
	const json_t *tools = json_object_get(json_object_get(message, "result"), "tools");
	const char *method = rpc_string(message, "method");

	(void)context;
	require(!strchr(text, '\n'));
	if (to == GUEST)
		require(!method || rpc_is(method, "notifications/tools/list_changed"));
	else if (rpc_is(method, "tools/call"))
		require(rpc_is(rpc_string(json_object_get(message, "params"), "name"), "echo"));
	else
		require(!method ||
		        strstr("initialize tools/list notifications/initialized notifications/cancelled",
		               method));
	for (size_t index = 0; index < json_array_size(tools); index++)
		require(rpc_is(rpc_string(json_array_get(tools, index), "name"), "echo"));
	json_decref(message);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct filter filter = {.name = "server", .tools = "echo", .send = check};
	const char *line = (const char *)data, *end = line + size;

	filter_start(&filter);
	for (const char *next; line < end && (next = memchr(line, '\n', (size_t)(end - line)));
	     line = next + 1) {
		if (*line == '<')
			filter_from_server(&filter, line + 1, (size_t)(next - line - 1));
		else
			filter_from_guest(&filter, line, (size_t)(next - line));
	}
	filter_end(&filter, "the end");
	return 0;
}
