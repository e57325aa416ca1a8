#include "common/rpc.h"

#include <string.h>

#include "common/util.h"

#define ID_LIMIT 1024

/* MCP versions. The first is used with a server, and with a client that asks for none of them. */
static const char *const versions[] = {"2025-11-25", "2025-06-18", "2025-03-26", "2024-11-05"};

json_t *rpc_parse(const char *text, size_t length)
{
	return json_loadb(text, length, JSON_REJECT_DUPLICATES | JSON_ALLOW_NUL, NULL);
}

const char *rpc_string(const json_t *object, const char *key)
{
	const json_t *value = json_object_get(object, key);
	const char *text = json_string_value(value);

	return text && strlen(text) == json_string_length(value) ? text : NULL;
}

bool rpc_is(const char *text, const char *word)
{
	return text && strcmp(text, word) == 0;
}

const char *rpc_method(const json_t *message)
{
	const json_t *id = json_object_get(message, "id");
	bool id_fits =
		!id || json_is_integer(id) || (json_is_string(id) && json_string_length(id) <= ID_LIMIT);

	return id_fits && rpc_is(rpc_string(message, "jsonrpc"), "2.0") ? rpc_string(message, "method")
	                                                                : NULL;
}

static char *spell(json_t *message)
{
	json_object_set_new(message, "jsonrpc", json_string("2.0"));
	char *text = message ? json_dumps(message, JSON_COMPACT) : NULL;

	json_decref(message);
	return text;
}

char *rpc_request(json_int_t id, const char *method, json_t *params)
{
	return spell(json_pack("{sIssso}", "id", id, "method", method, "params", params));
}

char *rpc_notification(const char *method, json_t *params)
{
	return spell(json_pack("{ssso*}", "method", method, "params", params));
}

char *rpc_result(json_t *id, json_t *result)
{
	return spell(json_pack("{sOso}", "id", id, "result", result));
}

char *rpc_error(json_t *id, int code, const char *reason)
{
	return id ? spell(json_pack("{sOs{siss+}}", "id", id, "error", "code", code, "message",
	                            "aibox: ", reason))
	          : NULL;
}

json_t *rpc_greeting(void)
{
	return json_pack("{sss{}s{ssss}}", "protocolVersion", versions[0], "capabilities", "clientInfo",
	                 "name", "aibox", "version", "1");
}

json_t *rpc_introduce(const json_t *params, bool tools_may_change)
{
	const char *version = versions[0];

	for (size_t index = 0; index < COUNT_OF(versions); index++)
		if (rpc_is(rpc_string(params, "protocolVersion"), versions[index]))
			version = versions[index];
	return json_pack("{sss{s{so*}}s{ssss}}", "protocolVersion", version, "capabilities", "tools",
	                 "listChanged", tools_may_change ? json_true() : NULL, "serverInfo", "name", "aibox",
	                 "version", "1");
}
