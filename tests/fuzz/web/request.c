/* The input is the request's parts, a line each, and then its body. "~" stands for a part that is absent. */
#include <assert.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include "common/util.h"
#include "web/reply.h"
#include "web/request.h"
#include "web/warnings.h"

#define TOKEN "aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa"
#define CODE "cccccccccccccccccccccccccccccccccccccccccccccccccccccccccccccccc"

static const struct session session = {.port = 8787, .token = TOKEN, .code = CODE};

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static const char *take_line(char **rest)
{
	const char *line = strsep(rest, "\n");

	return line && strcmp(line, "~") == 0 ? NULL : line;
}

static bool comes_from_route(const struct route *route, const char *word)
{
	for (const char *const *own = route->words; *own; own++)
		if ((uintptr_t)word - (uintptr_t)*own < strlen(*own))
			return true;
	return false;
}

static void check_admitted(const struct request *request, const struct route *route, size_t length)
{
	assert(strcmp(request->host, "127.0.0.1:8787") == 0);
	assert(!request->origin || strcmp(request->origin, "http://127.0.0.1:8787") == 0);
	assert(strcmp(request->authorization + strlen("Bearer "),
	              route->kind == ROUTE_LOGIN ? CODE : TOKEN) == 0);
	assert(strcmp(request->method, route->method) == 0 && length <= BODY_LIMIT);
}

static void check_call(const struct call *call, const struct route *route)
{
	assert(!call->box || (*call->box && *call->box != '-'));
	for (const char *const *word = call->words; *word; word++) {
		assert(*word != call->secret && *word != call->prompt);
		assert(comes_from_route(route, *word) || (**word && **word != '-' && !strchr(*word, '\n')));
	}
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	char *text = memcpy(xcalloc(size + 1, 1), data, size), *rest = text;
	struct request request = {0};
	const char **parts[] = {&request.method,        &request.path,           &request.query,
	                        &request.host,          &request.origin,         &request.fetch_site,
	                        &request.authorization, &request.content_length, &request.transfer_encoding};
	const struct route *route = NULL;
	struct call call = {0};
	size_t length = 0;

	for (size_t index = 0; index < COUNT_OF(parts); index++)
		*parts[index] = take_line(&rest);
	request.target = request.path;
	request_admit_page(&request, &session);
	if (request_admit(&request, &session, &route, &length).status == 0) {
		check_admitted(&request, route, length);
		if (call_parse(&call, route, request.query, rest, rest ? size - (size_t)(rest - text) : 0)
		            .status == 0)
			check_call(&call, route);
	}
	json_t *shown = text_of((const char *)data, size);

	assert(json_string_length(shown) == size && shown);
	json_decref(shown);
	json_t *warnings = warnings_in(memcpy(text, data, size), size);

	assert(json_array_size(warnings) <= WARNING_LIMIT + 1);
	json_decref(warnings);
	json_decref(call.fields);
	free(text);
	return 0;
}
