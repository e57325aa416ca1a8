/*
 * The input is a content type, a path and a body, with a newline after each of the first two. A path that
 * passes has one spelling, and stays below its rule however often a server decodes it. A document that
 * passes as a query cannot spell the keyword of a mutation at its start.
 */
#include <jansson.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include "broker/api_rules.h"
#include "broker/graphql.h"
#include "broker/overrides.h"
#include "common/api_path.h"
#include "common/percent.h"
#include "common/util.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static void require(bool condition)
{
	if (!condition)
		abort();
}

static void check_path(const char *written)
{
	const char *fault;
	char *path = api_path_spell(written, strlen(written), &fault);

	if (!path)
		return;
	char *again = api_path_spell(path, strlen(path), &fault), *decoded = xasprintf("%s/", path);

	require(strlen(path) > API_PATH_LIMIT || (again && strcmp(again, path) == 0));
	percent_decode(decoded);
	require(!strchr(decoded, '%') && !strchr(decoded, '\\') && !strstr(decoded, "/../") &&
	        !strstr(decoded, "/./"));
	if (api_rules_judge("GET /a/*/b/** allow 0 x\nGET /**/z allow 1 expired\n", "GET", path, false, 2)
	            .level)
		require(after_prefix(decoded, "/a/") &&
		        after_prefix(decoded + 3 + strcspn(decoded + 3, "/?#;"), "/b/"));
	if (strcmp(decoded, "/graphql/") == 0)
		require(api_path_resembles(path, "/api/graphql /graphql"));
	free(decoded);
	free(again);
	free(path);
}

static void check_body(const char *type, const char *body, size_t length)
{
	static const char part[] = "\r\nContent-Disposition: form-data; name=\"_method\"\r\n\r\n";
	const char *kind = graphql_kind(type, body, length), *fault = overrides_in_body(type, body, length);
	json_t *request = json_loadb(body, length, 0, NULL);

	if (kind && strcmp(kind, "query") == 0)
		require(!after_prefix(json_string_value(json_object_get(request, "query")), "mutation{"));
	if (strcmp(type, "application/json") == 0 && json_object_get(request, "_method"))
		require(fault);
	if (strcmp(type, "multipart/form-data; boundary=b") == 0 && length > 3 + strlen(part) &&
	    memcmp(body + 3, part, strlen(part)) == 0)
		require(fault);
	json_decref(request);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	char *text = memcpy(xcalloc(size + 1, 1), data, size), *rest = text;
	const char *type = strsep(&rest, "\n"), *path = strsep(&rest, "\n");

	if (rest) {
		/* A copy of the exact size, so that a read past the body's end is seen. */
		size_t length = size - (size_t)(rest - text);
		char *body = memcpy(xcalloc(length ? length : 1, 1), rest, length);

		check_path(path);
		require(overrides_in_query(path) || !strstr(path, "&_method="));
		check_body(type, body, length);
		free(body);
	}
	free(text);
	return 0;
}
