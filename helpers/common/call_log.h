/*
 * The record of a box's calls to an API or a tool, which lib/inbox/call-log.sh reads. A line has seven
 * fields with tabs between: the format's version, Unix time, an ID, the API's or server's name, the call,
 * the verdict and a detail. A later line with the same ID replaces the verdict and the detail. So a call
 * is on record before it is sent, and its outcome follows.
 */
#pragma once

#include <stdint.h>

struct logged_call {
	uint64_t id; /* 0 until its first line */
	const char *name, *call;
};

void call_log_start(const char *path);
/* The verdict is "allowed", "approved", "refused" or "failed". Any text may be a guest's. */
void call_log(struct logged_call *call, const char *verdict, const char *detail);
