/* Runs the helper's code on text. A fault comes back as "!" and its message. */
#pragma once

#include "config/edit.h"
#include "config/render.h"
#include "config/settings.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stdint.h>
#include <string.h>

#include <cmocka.h>

struct call {
	const char *text, *action, *key, *value, *result;
};

static void perform(void *argument)
{
	struct call *call = argument;
	struct source file = source_decode("f", call->text, strlen(call->text));

	if (call->action) {
		struct edit edit = {call->action, call->key, call->value, "/work", file, NULL, NULL};

		edit_apply(&edit);
		call->result = edit.file.text;
		return;
	}
	const struct node *node = node_at(settings_load(&file, NULL), call->key);

	call->result = !node ? "(unset)" : node->text ? node->text : render_inline(node);
}

static const char *outcome(struct call call)
{
	host = (struct host){"/home/ada", NULL, "claude,codex", "apt,npm,pypi", 8, false};
	return attempt(perform, &call) ? call.result : pool_format("!%s", fault_message);
}

/* An expected fault need only be the start of the message. */
static inline void expect(struct call call, const char *expected)
{
	const char *actual = outcome(call);

	if (strncmp(actual, expected, *expected == '!' ? strlen(expected) : SIZE_MAX) != 0)
		fail_msg("for:\n%.300s\nexpected:\n%s\nactual:\n%.300s", call.text, expected, actual);
}

static inline void reads(const char *text, const char *key, const char *expected)
{
	expect((struct call){.text = text, .key = key}, expected);
}
