#include "mcp/filter.h"

#include <stdlib.h>
#include <string.h>

#include "common/util.h"

#define APPROVAL_SECONDS 600
#define GREETING_ID 1
#define ONLY_TOOLS "only the listing and calling of tools pass"
#define NOT_NAMED "the user has not given this box that tool"

/* Takes over the text. */
static void send_text(struct filter *filter, enum side to, char *text)
{
	if (text)
		filter->send(filter->context, to, text);
	free(text);
}

static void refuse(struct filter *filter, json_t *id, int code, const char *what, const char *reason)
{
	call_log(&(struct logged_call){.name = filter->name, .call = what}, "refused", reason);
	send_text(filter, GUEST, rpc_error(id, code, reason));
}

static bool is_named(const struct filter *filter, const char *tool)
{
	for (const char *at = filter->tools; tool && *at; at += strspn(at, " ")) {
		size_t length = strcspn(at, " ");

		if (length > 0 && length == strlen(tool) && memcmp(at, tool, length) == 0)
			return true;
		at += length;
	}
	return false;
}

static json_t *pick(const json_t *from, const char *const *keys)
{
	json_t *picked = json_object();

	for (; *keys; keys++)
		if (json_object_get(from, *keys))
			json_object_set(picked, *keys, json_object_get(from, *keys));
	return picked;
}

static struct call *add_call(struct filter *filter, json_t *guest_id, json_t *params)
{
	struct call *call = &filter->calls[filter->call_count++];

	*call = (struct call){.guest_id = json_incref(guest_id), .params = params, .ticket.fd = -1};
	call->record = (struct logged_call){.name = filter->name, .call = rpc_string(params, "name")};
	return call;
}

static void record(struct call *call, const char *verdict, const char *detail)
{
	if (call->params)
		call_log(&call->record, verdict, detail);
}

/* The verdict of a call that was sent. */
static const char *passed(const struct call *call)
{
	return call->is_approved ? "approved" : "allowed";
}

static void forget(struct filter *filter, struct call *call)
{
	if (call->ticket.fd >= 0)
		inbox_leave(&call->ticket);
	json_decref(call->guest_id);
	json_decref(call->params);
	memmove(call, call + 1, (size_t)(&filter->calls[--filter->call_count] - call) * sizeof(*call));
}

static void fail(struct filter *filter, struct call *call, const char *reason)
{
	record(call, call->id ? "failed" : "refused", reason);
	send_text(filter, GUEST, rpc_error(call->guest_id, RPC_FAILED, reason));
	forget(filter, call);
}

static void send_call(struct filter *filter, struct call *call)
{
	call->id = ++filter->last_id;
	record(call, passed(call), "sent");
	send_text(filter, SERVER, rpc_request(call->id, "tools/call", json_incref(call->params)));
}

static void fail_unapproved(struct filter *filter, struct call *call, enum inbox_state state)
{
	char *reason = xasprintf("this call needs the user's approval, and %s", inbox_refusal(state));

	fail(filter, call, reason);
	free(reason);
}

/* The user is shown the very value that will be sent. */
static void hold(struct filter *filter, struct call *call)
{
	char *title = xasprintf("%s: %s", filter->name, call->record.call);
	char *detail = json_dumps(call->params, JSON_INDENT(2));
	enum inbox_state state = INBOX_BROKEN;

	if (detail)
		state = inbox_add(&call->ticket, &(struct inbox_item){title, detail, strlen(detail),
		                                                      APPROVAL_SECONDS, false});
	if (state != INBOX_WAITING)
		fail_unapproved(filter, call, state);
	free(detail);
	free(title);
}

static void call_tool(struct filter *filter, json_t *id, const json_t *params)
{
	const char *tool = rpc_string(params, "name");
	const json_t *arguments = json_object_get(params, "arguments");

	if (!is_named(filter, tool)) {
		refuse(filter, id, RPC_BAD_PARAMETERS, tool ? tool : "(no name)", NOT_NAMED);
		return;
	}
	if (arguments && !json_is_object(arguments)) {
		refuse(filter, id, RPC_BAD_PARAMETERS, tool, "its arguments are not an object");
		return;
	}
	struct call *call = add_call(filter, id, pick(params, (const char *[]){"name", "arguments", NULL}));

	if (filter->needs_approval)
		hold(filter, call);
	else
		send_call(filter, call);
}

static void list_tools(struct filter *filter, json_t *id, const json_t *params)
{
	add_call(filter, id, NULL)->id = ++filter->last_id;
	send_text(filter, SERVER,
	          rpc_request(filter->last_id, "tools/list",
	                      json_pack("{ss*}", "cursor", rpc_string(params, "cursor"))));
}

static void introduce(struct filter *filter, json_t *id, const json_t *params)
{
	json_t *result = rpc_introduce(params, true);

	filter->is_introduced = true;
	if (filter->instructions)
		json_object_set(result, "instructions", filter->instructions);
	send_text(filter, GUEST, rpc_result(id, result));
}

static void cancel(struct filter *filter, const json_t *guest_id)
{
	for (struct call *call = filter->calls; call < filter->calls + filter->call_count; call++) {
		if (!json_equal(call->guest_id, guest_id))
			continue;
		if (call->id)
			send_text(filter, SERVER,
			          rpc_notification("notifications/cancelled",
			                           json_pack("{sI}", "requestId", call->id)));
		record(call, call->id ? passed(call) : "refused", "the agent cancelled it");
		forget(filter, call);
		return;
	}
}

static void take_request(struct filter *filter, json_t *id, const char *method, const json_t *params)
{
	if (filter->state != SERVER_READY)
		send_text(filter, GUEST, rpc_error(id, RPC_FAILED, filter->why_gone));
	else if (rpc_is(method, "initialize"))
		introduce(filter, id, params);
	else if (rpc_is(method, "ping"))
		send_text(filter, GUEST, rpc_result(id, json_object()));
	else if (rpc_is(method, "server/discover"))
		/* Newer agents try this before "initialize", so its refusal is not logged. */
		send_text(filter, GUEST, rpc_error(id, RPC_NO_SUCH_METHOD, ONLY_TOOLS));
	else if (!rpc_is(method, "tools/list") && !rpc_is(method, "tools/call"))
		refuse(filter, id, RPC_NO_SUCH_METHOD, method, ONLY_TOOLS);
	else if (filter->call_count == FILTER_CALL_LIMIT)
		refuse(filter, id, RPC_FAILED, method, "the limit of 32 open calls is reached");
	else if (rpc_is(method, "tools/list"))
		list_tools(filter, id, params);
	else
		call_tool(filter, id, params);
}

void filter_from_guest(struct filter *filter, const char *text, size_t length)
{
	json_t *message = rpc_parse(text, length), *id = json_object_get(message, "id");
	const json_t *params = json_object_get(message, "params");
	const char *method = rpc_method(message);

	if (!method)
		refuse(filter, json_null(), RPC_BAD_MESSAGE, "(a message)",
		       "it is not one JSON-RPC request with unique keys");
	else if (id)
		take_request(filter, id, method, params);
	else if (rpc_is(method, "notifications/cancelled"))
		cancel(filter, json_object_get(params, "requestId"));
	json_decref(message);
}

static json_t *named_tools(const struct filter *filter, const json_t *result)
{
	static const char *const keys[] = {"name",         "title",       "description", "inputSchema",
	                                   "outputSchema", "annotations", NULL};
	const json_t *all = json_object_get(result, "tools");
	json_t *named = json_array();

	for (size_t index = 0; index < json_array_size(all); index++)
		if (is_named(filter, rpc_string(json_array_get(all, index), "name")))
			json_array_append_new(named, pick(json_array_get(all, index), keys));
	return json_pack("{soss*}", "tools", named, "nextCursor", rpc_string(result, "nextCursor"));
}

static void finish(struct filter *filter, struct call *call, const json_t *message)
{
	const json_t *result = json_object_get(message, "result");
	const char *error = rpc_string(json_object_get(message, "error"), "message");

	if (!json_is_object(result)) {
		char *reason = xasprintf("the server answered: %s", error ? error : "(no result)");

		fail(filter, call, reason);
		free(reason);
		return;
	}
	record(call, passed(call),
	       json_is_true(json_object_get(result, "isError")) ? "the tool reported an error" : "done");
	json_t *built =
		call->params ? pick(result, (const char *[]){"content", "structuredContent", "isError", NULL})
			     : named_tools(filter, result);

	send_text(filter, GUEST, rpc_result(call->guest_id, built));
	forget(filter, call);
}

static void take_greeting(struct filter *filter, const json_t *result)
{
	if (!json_is_object(result)) {
		filter_end(filter,
		           "the server did not agree to a session; on the host, see: aibox mcp log --stderr");
		return;
	}
	filter->state = SERVER_READY;
	if (rpc_string(result, "instructions"))
		filter->instructions = json_incref(json_object_get(result, "instructions"));
	send_text(filter, SERVER, rpc_notification("notifications/initialized", NULL));
}

static void take_answer(struct filter *filter, json_int_t id, const json_t *message)
{
	if (filter->state == SERVER_GREETED && id == GREETING_ID)
		take_greeting(filter, json_object_get(message, "result"));
	for (struct call *call = filter->calls; id && call < filter->calls + filter->call_count; call++) {
		if (call->id == id) {
			finish(filter, call, message);
			return;
		}
	}
}

/* Sampling, roots and elicitation would let the guest steer the server by other ways than its named tools. */
static void refuse_server(struct filter *filter, json_t *id, const char *method)
{
	static const char reason[] = "requests from the server do not pass";

	call_log(&(struct logged_call){.name = filter->name, .call = method}, "refused", reason);
	send_text(filter, SERVER, rpc_error(id, RPC_NO_SUCH_METHOD, reason));
}

/* A message that cannot be read may be the answer to any of them, which would then wait for ever. */
static void fail_sent_calls(struct filter *filter)
{
	for (size_t index = filter->call_count; index-- > 0;)
		if (filter->calls[index].id)
			fail(filter, &filter->calls[index],
			     "the server sent a message that is not strict JSON, so the outcome is unknown");
}

void filter_from_server(struct filter *filter, const char *text, size_t length)
{
	json_t *message = rpc_parse(text, length), *id = json_object_get(message, "id");
	const char *method = rpc_string(message, "method");

	if (!message && length > 0 && *text == '{')
		fail_sent_calls(filter);
	else if (!method)
		take_answer(filter, json_integer_value(id), message);
	else if (id && rpc_is(method, "ping"))
		send_text(filter, SERVER, rpc_result(id, json_object()));
	else if (id)
		refuse_server(filter, id, method);
	else if (rpc_is(method, "notifications/tools/list_changed"))
		filter_announce_tools(filter);
	json_decref(message);
}

void filter_start(struct filter *filter)
{
	filter->last_id = GREETING_ID;
	filter->why_gone = "the server has not answered yet";
	send_text(filter, SERVER, rpc_request(GREETING_ID, "initialize", rpc_greeting()));
}

bool filter_tend(struct filter *filter)
{
	bool any_waits = false;

	for (size_t index = filter->call_count; index-- > 0;) {
		struct call *call = &filter->calls[index];

		if (call->id)
			continue;
		enum inbox_state state = inbox_look(&call->ticket);

		if (!is_named(filter, call->record.call)) {
			fail(filter, call, NOT_NAMED);
		} else if (state == INBOX_APPROVED) {
			inbox_leave(&call->ticket);
			call->is_approved = true;
			send_call(filter, call);
		} else if (state == INBOX_WAITING) {
			any_waits = true;
		} else {
			fail_unapproved(filter, call, state);
		}
	}
	return any_waits;
}

void filter_announce_tools(struct filter *filter)
{
	if (filter->is_introduced)
		send_text(filter, GUEST, rpc_notification("notifications/tools/list_changed", NULL));
}

void filter_end(struct filter *filter, const char *reason)
{
	filter->state = SERVER_GONE;
	filter->why_gone = reason;
	while (filter->call_count > 0)
		fail(filter, filter->calls, reason);
	json_decref(filter->instructions);
	filter->instructions = NULL;
}
