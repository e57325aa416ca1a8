#include "web/routes.h"

#include <stddef.h>

#define ROUTE(method_, path_, kind_, ...)                                                                    \
	{                                                                                                    \
		.method = method_, .path = path_, .kind = kind_, .words = { __VA_ARGS__ }                    \
	}
#define QUERY(path_, ...) ROUTE("GET", path_, ROUTE_JSON, __VA_ARGS__)
#define JOB(path_, ...) ROUTE("POST", path_, ROUTE_JOB, __VA_ARGS__)
#define VERDICT(path_, ...)                                                                                  \
	{                                                                                                    \
		.method = "GET", .path = path_, .kind = ROUTE_JSON, .words = {__VA_ARGS__},                  \
		.one_is_answer = true                                                                        \
	}
#define SURVEY(path_, ...)                                                                                   \
	{                                                                                                    \
		.method = "GET", .path = path_, .kind = ROUTE_JSON, .words = {__VA_ARGS__},                  \
		.of_all_boxes = true                                                                         \
	}
/* A route for each key, since some other keys name programs that the host runs. */
#define SETTING(key_, value_) JOB("/config/" key_, "config", "set", key_, value_)
#define TASK_WORDS                                                                                           \
	"--detach", "--file", "-", "|prompt", "=--check", "=--timeout", "=--max-tokens", "=--max-turns"

const struct route routes[] = {
	ROUTE("POST", "/login", ROUTE_LOGIN, NULL),
	ROUTE("GET", "/session", ROUTE_SESSION, NULL),
	ROUTE("GET", "/watch", ROUTE_WATCH, NULL),
	ROUTE("GET", "/jobs", ROUTE_JOB_LIST, NULL),
	ROUTE("GET", "/job", ROUTE_JOB_SHOW, "$id"),
	ROUTE("POST", "/job/cancel", ROUTE_JOB_CANCEL, "$id"),
	ROUTE("POST", "/job/dismiss", ROUTE_JOB_DISMISS, "$id"),

	QUERY("/status", "status", "--json", "!--resources"),
	QUERY("/box/list", "box", "list", "--json"),
	JOB("/box/create", "box", "create", "$name", "~--share", "--yes"),
	JOB("/start", "start"),
	JOB("/shutdown", "shutdown", "!--force", "!--yes"),
	JOB("/restart", "restart", "!--yes"),
	JOB("/tunnel/restart", "tunnel", "restart", "!--yes"),
	JOB("/vscode", "vscode", "!--yes"),
	ROUTE("POST", "/vscode/browser", ROUTE_TEXT, "vscode", "--browser", "--no-open"),
	QUERY("/logs", "logs", "?name", "--json", "--lines", "200"),

	VERDICT("/review", "review", "--json", "!--risky"),
	JOB("/review/accept", "review", "--accept", "$id", "--yes"),
	JOB("/review/restore", "review", "--restore", "$id", "--yes"),

	JOB("/service/add", "service", "add", "$name", "$ports"),
	JOB("/service/edit", "service", "edit", "$name", "$ports"),
	JOB("/service/remove", "service", "remove", "$name"),
	JOB("/service/restart", "service", "restart", "$name"),
	ROUTE("GET", "/service/logs", ROUTE_TEXT, "service", "logs", "$name"),
	/* These print secrets, which must not lie in a job's output. */
	ROUTE("POST", "/service/open", ROUTE_TEXT, "service", "open", "$name", "--no-open"),
	ROUTE("POST", "/service/password", ROUTE_TEXT, "service", "password", "$name"),
	JOB("/lan/on", "tunnel", "lan", "on", "$name", "=--timeout", "!--no-timeout", "!--permanent",
            "=--address", "!--yes"),
	JOB("/lan/off", "tunnel", "lan", "off", "$name"),

	QUERY("/snapshot/list", "snapshot", "list", "--json"),
	QUERY("/snapshot/diff", "snapshot", "diff", "$name", "--json"),
	QUERY("/snapshot/plan", "snapshot", "revert", "$name", "!--disk-only", "--dry-run", "--json"),
	JOB("/snapshot/create", "snapshot", "create", "?name", "!--disk-only"),
	JOB("/snapshot/revert", "snapshot", "revert", "$name", "!--disk-only", "!--share-only", "--yes"),
	JOB("/snapshot/delete", "snapshot", "delete", "$name", "--yes"),
	QUERY("/undo/list", "undo", "--list", "--json"),
	QUERY("/undo/plan", "undo", "$run", "--dry-run", "--json"),
	QUERY("/undo/diff", "review", "--run", "$run", "--json"),
	JOB("/undo", "undo", "$run", "--yes"),

	QUERY("/net/list", "net", "list", "--json"),
	QUERY("/net/log", "net", "log", "--json", "!--blocked", "=--last"),
	QUERY("/net/suggest", "net", "suggest", "--json"),
	VERDICT("/net/check", "net", "check", "$target", "--json"),
	JOB("/net/allow", "net", "allow", "$rule", "=--for", "!--private", "!--global"),
	JOB("/net/remove", "net", "remove", "$rule", "!--timed", "!--lasting", "!--private", "!--public",
            "!--global"),
	JOB("/net/mode", "config", "set", "network", "$mode"),

	SURVEY("/inbox", "inbox", "--json"),
	QUERY("/inbox/show", "inbox", "$id", "--json"),
	JOB("/inbox/approve", "inbox", "approve", "$id", "=--for", "!--always", "--yes"),
	JOB("/inbox/reject", "inbox", "reject", "$id"),

	QUERY("/git/pending", "git", "pending", "--json"),
	QUERY("/git/show", "git", "pending", "$id", "--json"),
	JOB("/git/approve", "git", "approve", "$id", "--yes"),
	JOB("/git/reject", "git", "reject", "$id"),

	SURVEY("/ps", "ps", "--json"),
	SURVEY("/tasks/all", "tasks", "list", "--json"),
	QUERY("/tasks/list", "tasks", "list", "--json"),
	QUERY("/tasks/show", "tasks", "show", "$id", "--json"),
	QUERY("/tasks/diff", "tasks", "diff", "$id", "--json"),
	QUERY("/tasks/compare", "tasks", "compare", "$id", "--json"),
	JOB("/tasks/start", "task", TASK_WORDS, "~--folder", "=--from", "!--history", "!--dirty", "!--locked",
            "!--clean", "=--attempts", "=--on", "*--harness", "*--model"),
	JOB("/tasks/continue", "tasks", "continue", "$id", TASK_WORDS, "=--model"),
	JOB("/tasks/fetch", "tasks", "fetch", "$id"),
	JOB("/tasks/cancel", "tasks", "cancel", "$id"),
	JOB("/tasks/discard", "tasks", "clean", "$id", "--yes"),

	SURVEY("/workspace/list", "workspace", "list", "--json"),
	QUERY("/workspace/diff", "workspace", "diff", "$id", "--json"),
	JOB("/workspace/fetch", "workspace", "fetch", "$id"),
	JOB("/workspace/sync", "workspace", "sync", "$id", "=--from"),
	JOB("/workspace/remove", "workspace", "remove", "$id", "!--yes"),

	QUERY("/config", "config", "show", "--json"),
	SETTING("memory", "$value"),
	SETTING("cpus", "$value"),
	SETTING("disk", "$value"),
	SETTING("idle-shutdown", "$value"),
	SETTING("share", "~value"),
	SETTING("guest-only", "$value"),
	SETTING("harnesses", "$value"),
	SETTING("packages", "$value"),
	QUERY("/hide/list", "hide", "list", "--json", "!--global"),
	JOB("/hide/add", "hide", "add", "$name", "!--global"),
	JOB("/hide/remove", "hide", "remove", "$name", "!--global"),
	SURVEY("/disk", "disk", "--json"),
	{.method = "POST",
         .path = "/disk/prune",
         .kind = ROUTE_JOB,
         .words = {"disk", "prune", "!--yes"},
         .of_all_boxes = true},

	ROUTE("POST", "/update/check", ROUTE_REPORT, "check-updates", "--json"),
	JOB("/update", "update", "$target", "--yes"),

	QUERY("/setup/status", "setup", "--status", "--json"),
	QUERY("/setup/answers", "setup", "--answers", "--json"),
	JOB("/setup", "setup", "?step", "~--share", "=--harness", "=--network", "=--memory", "=--cpus",
            "--yes", "<password --sudo-stdin"),
	QUERY("/key/list", "key", "list", "--json"),
	JOB("/key/set", "key", "set", "$provider", "<key"),
	JOB("/key/remove", "key", "remove", "$provider"),
	{.path = NULL},
};
