/*
 * The filter between one Claude Code and the IDE. It is an MCP server to the first and a client to the
 * second, so the guest's connection outlasts an IDE. No message is passed on: each is built anew.
 */
#pragma once

#include <jansson.h>

#include "ide/share.h"

/* Beyond these, the oldest call fails and the oldest diff is closed. */
#define BRIDGE_CALL_LIMIT 32
#define BRIDGE_TAB_LIMIT 16

enum side { GUEST, IDE };
enum ide_state { IDE_ABSENT, IDE_GREETED, IDE_READY };

struct call {
	json_int_t id;
	json_t *guest_id;
	bool is_diff;
	char *path; /* as the guest spelled it: a diff's path, the URI for diagnostics, or NULL */
	char *file;
};

struct tab {
	char *guest_name, *name;
};

/* Set the first three members, and zero the others. */
struct bridge {
	struct share share;
	void (*send)(void *context, enum side to, const char *message);
	void *context;

	enum ide_state state;
	json_int_t last_id, greeting_id;
	bool guest_has_selection;
	size_t call_count, tab_count;
	struct call calls[BRIDGE_CALL_LIMIT];
	struct tab tabs[BRIDGE_TAB_LIMIT];
};

void bridge_from_guest(struct bridge *bridge, const char *text, size_t length);
void bridge_from_ide(struct bridge *bridge, const char *text, size_t length);
void bridge_ide_found(struct bridge *bridge);
/* Closes the guest's diffs if the IDE still listens, fails its calls, and frees all that the bridge holds. */
void bridge_leave_ide(struct bridge *bridge);
