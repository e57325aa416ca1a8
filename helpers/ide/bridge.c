#include "ide/bridge.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "common/util.h"
#include "ide/content.h"
#include "ide/notice.h"

#define NAME_LIMIT 1024
#define OUTSIDE "it is not a plain path to a file in the share"
#define NOT_ALLOWED "only selections, diffs and diagnostics pass"
#define NO_IDE "no IDE on the host has this project open"

static const char *shown(const char *text)
{
	return text ? text : "(no name)";
}

/* This function and those that call it take over the values that they are to send. */
static void send_text(struct bridge *bridge, enum side to, char *text)
{
	if (text)
		bridge->send(bridge->context, to, text);
	free(text);
}

static void notify(struct bridge *bridge, enum side to, const char *method, json_t *params)
{
	send_text(bridge, to, rpc_notification(method, params));
}

static void answer(struct bridge *bridge, enum side to, json_t *id, json_t *result)
{
	send_text(bridge, to, rpc_result(id, result));
}

static void fail(struct bridge *bridge, enum side to, json_t *id, int code, const char *reason)
{
	send_text(bridge, to, rpc_error(id, code, reason));
}

static void refuse(struct bridge *bridge, json_t *id, int code, const char *what, const char *reason)
{
	notice("refused to the box: %.250s: %s", shown(what), reason);
	fail(bridge, GUEST, id, code, reason);
}

static void refuse_path(struct bridge *bridge, json_t *id, const char *tool, const char *path)
{
	char *what = xasprintf("%s for %.200s", tool, shown(path));

	refuse(bridge, id, RPC_BAD_PARAMETERS, what, OUTSIDE);
	free(what);
}

static json_int_t ask_ide(struct bridge *bridge, const char *method, json_t *params)
{
	send_text(bridge, IDE, rpc_request(++bridge->last_id, method, params));
	return bridge->last_id;
}

static json_int_t call_tool(struct bridge *bridge, const char *name, json_t *arguments)
{
	return ask_ide(bridge, "tools/call", json_pack("{ssso}", "name", name, "arguments", arguments));
}

static void forget_call(struct bridge *bridge, struct call *call)
{
	json_decref(call->guest_id);
	free(call->path);
	free(call->file);
	memmove(call, call + 1, (size_t)(&bridge->calls[--bridge->call_count] - call) * sizeof(*call));
}

static void fail_call(struct bridge *bridge, struct call *call, const char *reason)
{
	fail(bridge, GUEST, call->guest_id, RPC_FAILED, reason);
	forget_call(bridge, call);
}

static void await_call(struct bridge *bridge, json_int_t id, json_t *guest_id, bool is_diff, const char *path,
                       const char *file)
{
	if (bridge->call_count == BRIDGE_CALL_LIMIT)
		fail_call(bridge, bridge->calls,
		          "the IDE has not answered, and there are too many newer calls");
	bridge->calls[bridge->call_count++] = (struct call){
		id, json_incref(guest_id), is_diff, path ? xstrdup(path) : NULL, file ? xstrdup(file) : NULL};
}

static void close_tab_at(struct bridge *bridge, size_t index)
{
	struct tab *tab = &bridge->tabs[index];

	call_tool(bridge, "close_tab", json_pack("{ss}", "tab_name", tab->name));
	free(tab->guest_name);
	free(tab->name);
	memmove(tab, tab + 1, (--bridge->tab_count - index) * sizeof(*tab));
}

/* Closes the guest's tab of that name, or for NULL all of its tabs. Never the user's other tabs. */
static void close_own_tabs(struct bridge *bridge, const char *guest_name)
{
	for (size_t index = bridge->tab_count; index-- > 0;)
		if (!guest_name || rpc_is(guest_name, bridge->tabs[index].guest_name))
			close_tab_at(bridge, index);
}

/* We choose the title: an IDE finds tabs by it, so a guest could close or imitate any other. */
static const char *add_tab(struct bridge *bridge, const char *guest_name, const char *file)
{
	close_own_tabs(bridge, guest_name);
	if (bridge->tab_count == BRIDGE_TAB_LIMIT)
		close_tab_at(bridge, 0);
	char *name = xasprintf("[Claude Code] %s (aibox %d.%lld)", strrchr(file, '/') + 1, getpid(),
	                       bridge->last_id);

	bridge->tabs[bridge->tab_count++] = (struct tab){xstrdup(guest_name), name};
	return name;
}

static bool is_folder(const char *file)
{
	struct stat status;

	return lstat(file, &status) == 0 && S_ISDIR(status.st_mode);
}

static json_t *diff_side(const struct share *share, const char *file)
{
	char *path = file && !is_folder(file) ? share_path_for_ide(share, file) : NULL;
	json_t *side = json_string(path);

	free(path);
	return side;
}

static void open_diff(struct bridge *bridge, json_t *id, const json_t *arguments)
{
	const char *old_path = rpc_string(arguments, "old_file_path");
	const char *new_path = rpc_string(arguments, "new_file_path");
	const char *tab = rpc_string(arguments, "tab_name");
	json_t *contents = json_object_get(arguments, "new_file_contents");
	char *old_file = share_file_of_guest(&bridge->share, old_path);
	char *new_file = share_file_of_guest(&bridge->share, new_path);
	json_t *old_side = diff_side(&bridge->share, old_file),
	       *new_side = diff_side(&bridge->share, new_file);

	if (!old_side || !new_side) {
		refuse_path(bridge, id, "openDiff", old_side ? new_path : old_path);
	} else if (!json_is_string(contents) || !tab || strlen(tab) > NAME_LIMIT) {
		refuse(bridge, id, RPC_BAD_PARAMETERS, "openDiff",
		       "it needs new_file_contents and a short tab_name");
	} else if (bridge->state != IDE_READY) {
		fail(bridge, GUEST, id, RPC_FAILED, NO_IDE);
	} else {
		json_t *built =
			json_pack("{sOsOsOss}", "old_file_path", old_side, "new_file_path", new_side,
		                  "new_file_contents", contents, "tab_name", add_tab(bridge, tab, new_file));

		await_call(bridge, call_tool(bridge, "openDiff", built), id, true, old_path, old_file);
	}
	json_decref(old_side);
	json_decref(new_side);
	free(old_file);
	free(new_file);
}

static void get_diagnostics(struct bridge *bridge, json_t *id, const json_t *arguments)
{
	const char *uri = rpc_string(arguments, "uri");
	char *file = share_file_of_guest_uri(&bridge->share, uri);
	char *ide_uri = file ? share_uri_for_ide(&bridge->share, file) : NULL;

	if (!file && json_object_get(arguments, "uri"))
		refuse_path(bridge, id, "getDiagnostics", uri);
	else if (bridge->state != IDE_READY)
		fail(bridge, GUEST, id, RPC_FAILED, NO_IDE);
	else
		await_call(bridge, call_tool(bridge, "getDiagnostics", json_pack("{ss*}", "uri", ide_uri)),
		           id, false, uri, file);
	free(ide_uri);
	free(file);
}

/* Claude Code closes each tab twice, so an unknown name is no fault. */
static void close_tab(struct bridge *bridge, json_t *id, const json_t *arguments)
{
	if (rpc_string(arguments, "tab_name"))
		close_own_tabs(bridge, rpc_string(arguments, "tab_name"));
	answer(bridge, GUEST, id, content_text("TAB_CLOSED"));
}

static void close_all_tabs(struct bridge *bridge, json_t *id, const json_t *arguments)
{
	char *text = xasprintf("CLOSED_%zu_DIFF_TABS", bridge->tab_count);

	(void)arguments;
	close_own_tabs(bridge, NULL);
	answer(bridge, GUEST, id, content_text(text));
	free(text);
}

/* The allow list. All arguments are strings. */
static const struct tool {
	const char *name, *description, *arguments[5];
	void (*run)(struct bridge *bridge, json_t *id, const json_t *arguments);
} tools[] = {
	{"getDiagnostics",
         "Get the IDE's errors and warnings for one file:// URI, or for all shared files",
         {"uri"},
         get_diagnostics},
	{"openDiff",
         "Show a proposed change to a shared file",
         {"old_file_path", "new_file_path", "new_file_contents", "tab_name"},
         open_diff},
	{"close_tab", "Close a diff that this session opened", {"tab_name"}, close_tab},
	{"closeAllDiffTabs", "Close every diff that this session opened", {NULL}, close_all_tabs},
};

static json_t *list_tools(void)
{
	json_t *list = json_array();

	for (const struct tool *tool = tools; tool < tools + COUNT_OF(tools); tool++) {
		json_t *properties = json_object();

		for (const char *const *argument = tool->arguments; *argument; argument++)
			json_object_set_new(properties, *argument, json_pack("{ss}", "type", "string"));
		json_array_append_new(list, json_pack("{sssss{ssso}}", "name", tool->name, "description",
		                                      tool->description, "inputSchema", "type", "object",
		                                      "properties", properties));
	}
	return json_pack("{so}", "tools", list);
}

static void run_tool(struct bridge *bridge, json_t *id, const json_t *params)
{
	const char *name = rpc_string(params, "name");

	for (const struct tool *tool = tools; tool < tools + COUNT_OF(tools); tool++) {
		if (rpc_is(name, tool->name)) {
			tool->run(bridge, id, json_object_get(params, "arguments"));
			return;
		}
	}
	refuse(bridge, id, RPC_BAD_PARAMETERS, name, NOT_ALLOWED);
}

static void cancel(struct bridge *bridge, const json_t *guest_id)
{
	for (struct call *call = bridge->calls; call < bridge->calls + bridge->call_count; call++) {
		if (json_equal(call->guest_id, guest_id)) {
			notify(bridge, IDE, "notifications/cancelled",
			       json_pack("{sI}", "requestId", call->id));
			forget_call(bridge, call);
			return;
		}
	}
}

void bridge_from_guest(struct bridge *bridge, const char *text, size_t length)
{
	json_t *message = rpc_parse(text, length), *id = json_object_get(message, "id");
	const json_t *params = json_object_get(message, "params");
	const char *method = rpc_method(message);

	if (!method)
		refuse(bridge, json_null(), RPC_BAD_MESSAGE, "a message",
		       "it is not one JSON-RPC request with unique keys");
	else if (id && rpc_is(method, "initialize"))
		answer(bridge, GUEST, id, rpc_introduce(params, false));
	else if (id && rpc_is(method, "ping"))
		answer(bridge, GUEST, id, json_object());
	else if (id && rpc_is(method, "tools/list"))
		answer(bridge, GUEST, id, list_tools());
	else if (id && rpc_is(method, "tools/call"))
		run_tool(bridge, id, params);
	else if (!id && rpc_is(method, "notifications/cancelled"))
		cancel(bridge, json_object_get(params, "requestId"));
	else if (id || !(rpc_is(method, "notifications/initialized") || rpc_is(method, "ide_connected")))
		refuse(bridge, id, RPC_NO_SUCH_METHOD, method, NOT_ALLOWED);
	json_decref(message);
}

/* Tells the guest that nothing is selected, or Claude Code would keep using the old selection. */
static void clear_selection(struct bridge *bridge)
{
	if (bridge->guest_has_selection)
		notify(bridge, GUEST, "selection_changed", content_no_selection());
	bridge->guest_has_selection = false;
}

static void take_notification(struct bridge *bridge, const char *method, const json_t *params)
{
	bool is_selection = rpc_is(method, "selection_changed");

	if (!is_selection && !rpc_is(method, "at_mentioned")) {
		notice("kept from the box: %.200s: " NOT_ALLOWED, method);
		return;
	}
	json_t *built = (is_selection ? content_selection : content_mention)(&bridge->share, params);

	if (built) {
		bridge->guest_has_selection |= is_selection;
		notify(bridge, GUEST, method, built);
		return;
	}
	notice("kept from the box: %s in %.200s: " OUTSIDE, method, shown(rpc_string(params, "filePath")));
	if (is_selection)
		clear_selection(bridge);
}

/* Checks a diff's path again: while the user decided, the guest may have put a link there. */
static bool is_still_there(const struct share *share, const struct call *call)
{
	char *file = share_file_of_guest(share, call->path);
	bool same = rpc_is(file, call->file);

	free(file);
	return same;
}

static void finish_call(struct bridge *bridge, struct call *call, const json_t *message)
{
	const json_t *result = json_object_get(message, "result");
	const char *error = rpc_string(json_object_get(message, "error"), "message");

	if (call->is_diff && !is_still_there(&bridge->share, call)) {
		refuse_path(bridge, call->guest_id, "the outcome of openDiff", call->path);
		forget_call(bridge, call);
		return;
	}
	json_t *built = call->is_diff ? content_verdict(result)
	                              : content_diagnostics(&bridge->share, result, call->file, call->path);

	if (built) {
		answer(bridge, GUEST, call->guest_id, built);
		forget_call(bridge, call);
		return;
	}
	/* The IDE's error may name any file of the host, so it goes to the log and not to the guest. */
	notice("kept from the box: the answer to %s: %s", call->is_diff ? "openDiff" : "getDiagnostics",
	       error ? error : "it is an error, or has an unknown shape");
	fail_call(bridge, call, "the IDE gave no usable answer; on the host, see: aibox logs tunnel");
}

static void take_answer(struct bridge *bridge, json_int_t id, const json_t *message)
{
	if (bridge->state == IDE_GREETED && id == bridge->greeting_id && json_object_get(message, "result")) {
		bridge->state = IDE_READY;
		notify(bridge, IDE, "notifications/initialized", NULL);
		notify(bridge, IDE, "ide_connected", json_pack("{si}", "pid", getpid()));
	}
	for (struct call *call = bridge->calls; call < bridge->calls + bridge->call_count; call++) {
		if (call->id == id) {
			finish_call(bridge, call, message);
			return;
		}
	}
}

void bridge_from_ide(struct bridge *bridge, const char *text, size_t length)
{
	json_t *message = rpc_parse(text, length), *id = json_object_get(message, "id");
	const char *method = rpc_string(message, "method");

	if (!method && json_is_integer(id)) {
		take_answer(bridge, json_integer_value(id), message);
	} else if (!method) {
		notice("kept from the box: a message that is not JSON-RPC with unique keys");
	} else if (!id) {
		take_notification(bridge, method, json_object_get(message, "params"));
	} else if (rpc_is(method, "ping")) {
		answer(bridge, IDE, id, json_object());
	} else {
		notice("kept from the box: %.200s: " NOT_ALLOWED, method);
		fail(bridge, IDE, id, RPC_NO_SUCH_METHOD, NOT_ALLOWED);
	}
	json_decref(message);
}

void bridge_ide_found(struct bridge *bridge)
{
	bridge->state = IDE_GREETED;
	bridge->greeting_id = ask_ide(bridge, "initialize", rpc_greeting());
}

void bridge_leave_ide(struct bridge *bridge)
{
	close_own_tabs(bridge, NULL);
	while (bridge->call_count > 0)
		fail_call(bridge, bridge->calls, "the IDE has gone");
	clear_selection(bridge);
	bridge->state = IDE_ABSENT;
}
