#include "proxy/netlog.h"

#include <err.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "common/log.h"
#include "common/util.h"
#include "proxy/explain.h"
#include "proxy/recent.h"

static const char *log_path;
static char id_prefix[24];
static atomic_ullong entry_count;
static atomic_bool failing;

void netlog_start(const char *path)
{
	log_path = path;
	snprintf(id_prefix, sizeof(id_prefix), "%x.%x", (unsigned)policy_now(), (unsigned)getpid());
}

static void append(struct netlog_entry *entry, const struct connection *connection, const char *event,
                   const char *detail, const char *fix)
{
	if (!*entry->id)
		snprintf(entry->id, sizeof(entry->id), "%s.%llx", id_prefix, ++entry_count);
	char *line = xasprintf("1\t%lld\t%s\t%s\t%s\t%u\t%s\t%" PRIu64 "\t%" PRIu64 "\t%s\n",
	                       (long long)policy_now(), entry->id, event, connection->target.host,
	                       connection->target.port, detail, connection->sent, connection->received, fix);
	bool failed = !log_append(log_path, line, strlen(line));

	if (atomic_exchange(&failing, failed) != failed && failed)
		warn("connections go unrecorded: cannot write %s", log_path);
	free(line);
}

void netlog_verdict(struct netlog_entry *entry, const struct connection *connection,
                    const struct verdict *verdict)
{
	if (verdict->reason != ALLOWED)
		recent_add(connection, verdict);
	if (verdict->reason == ALLOWED || verdict->reason == FAILED) {
		append(entry, connection, verdict->reason == ALLOWED ? "allowed" : "failed", verdict->detail,
		       "");
		return;
	}
	struct explanation explanation = explain(verdict, &connection->target);

	append(entry, connection, "blocked", explanation.code, explanation.fix);
}

void netlog_end(struct netlog_entry *entry, const struct connection *connection,
                const struct verdict *verdict)
{
	append(entry, connection, connection->cut ? "cut" : "closed", verdict->detail, "");
}
