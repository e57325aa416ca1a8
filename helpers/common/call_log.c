#include "common/call_log.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "common/log.h"
#include "common/util.h"

static const char *log_path;

void call_log_start(const char *path)
{
	log_path = path;
}

void call_log(struct logged_call *call, const char *verdict, const char *detail)
{
	if (!log_path)
		return;
	if (!call->id)
		random_bytes(&call->id, sizeof(call->id));
	char *what = keep_printable(xasprintf("%.500s", call->call));
	char *why = keep_printable(xasprintf("%.500s", detail));
	char *line = xasprintf("1\t%lld\t%" PRIx64 "\t%s\t%s\t%s\t%s\n", (long long)time(NULL), call->id,
	                       call->name, what, verdict, why);

	if (!log_append(log_path, line, strlen(line)))
		warn("a call goes unrecorded: cannot write %s", log_path);
	free(line);
	free(why);
	free(what);
}
