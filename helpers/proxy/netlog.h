/*
 * The record of what a box asked for, which lib/net/log.awk reads. Each line has ten fields, with
 * tabs between: the format's version, Unix time, an ID, event, host, port, rule or reason, bytes
 * sent, bytes received, and the arguments of the command that would allow it.
 *
 * The event is "blocked", "failed" or "allowed". After "allowed", a line with the same ID says how
 * it ended: "closed", "cut", "failed" or "blocked".
 */
#pragma once

#include "proxy/connection.h"

struct netlog_entry {
	char id[48]; /* empty until its first line */
};

void netlog_start(const char *path);
void netlog_verdict(struct netlog_entry *entry, const struct connection *connection,
                    const struct verdict *verdict);
/* The end of what a verdict allowed. */
void netlog_end(struct netlog_entry *entry, const struct connection *connection,
                const struct verdict *verdict);
