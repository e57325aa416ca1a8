/* MCP's JSON-RPC, for the filters in front of an IDE and of the host's servers. Link with jansson. */
#pragma once

#include <jansson.h>
#include <stdbool.h>

#define RPC_MESSAGE_LIMIT ((size_t)16 << 20)

enum {
	RPC_BAD_MESSAGE = -32600,
	RPC_NO_SUCH_METHOD = -32601,
	RPC_BAD_PARAMETERS = -32602,
	RPC_FAILED = -32000
};

/* Refuses a duplicate key, which two parsers may read differently. */
json_t *rpc_parse(const char *text, size_t length);
/* A member that is a string with no NUL in it, or NULL. */
const char *rpc_string(const json_t *object, const char *key);
/* Whether the text, which may be NULL, is that word. */
bool rpc_is(const char *text, const char *word);
/* The method of a well-formed request or notification, or else NULL. */
const char *rpc_method(const json_t *message);

/* Each takes over the params or the result, and returns a message's text from malloc, or NULL. */
char *rpc_request(json_int_t id, const char *method, json_t *params);
char *rpc_notification(const char *method, json_t *params);
char *rpc_result(json_t *id, json_t *result);
/* NULL with no id, since a notification gets no answer. */
char *rpc_error(json_t *id, int code, const char *reason);

/* The params of our own "initialize". It offers the server no capability. */
json_t *rpc_greeting(void);
/* The result for a client's "initialize". It offers tools alone. */
json_t *rpc_introduce(const json_t *params, bool tools_may_change);
