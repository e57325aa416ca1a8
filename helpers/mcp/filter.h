/*
 * The filter between one agent and one MCP server of the host. It is a server to the first and a client to
 * the second. No message is passed on: each is built anew, and only tools exist.
 */
#pragma once

#include "common/call_log.h"
#include "common/inbox.h"
#include "common/rpc.h"

#define FILTER_CALL_LIMIT 32

enum side { GUEST, SERVER };

struct call {
	json_int_t id; /* as the server knows it; 0 while the call is held */
	json_t *guest_id;
	json_t *params; /* NULL for a listing */
	bool is_approved;
	struct inbox_ticket ticket;
	struct logged_call record;
};

/* Set the first five members, and zero the others. */
struct filter {
	const char *name;
	const char *tools; /* with spaces between */
	bool needs_approval;
	void (*send)(void *context, enum side to, const char *message);
	void *context;

	enum { SERVER_GREETED, SERVER_READY, SERVER_GONE } state;
	bool is_introduced; /* to the guest */
	const char *why_gone;
	json_t *instructions;
	json_int_t last_id;
	size_t call_count;
	struct call calls[FILTER_CALL_LIMIT];
};

/* Greets the server. Hold the guest's messages back while the state is SERVER_GREETED. */
void filter_start(struct filter *filter);
void filter_from_guest(struct filter *filter, const char *text, size_t length);
void filter_from_server(struct filter *filter, const char *text, size_t length);
/* Acts on the user's answers, and returns whether any call still waits for one. */
bool filter_tend(struct filter *filter);
/* Call it after changing the tools. */
void filter_announce_tools(struct filter *filter);
/* Fails the open calls and all later ones with that reason, and frees all that the filter holds. */
void filter_end(struct filter *filter, const char *reason);
