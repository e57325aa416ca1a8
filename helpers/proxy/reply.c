#include "proxy/reply.h"

#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>

#include "common/util.h"
#include "proxy/explain.h"
#include "proxy/recent.h"

const struct http_error over_the_limit = {503, "This box is at its limit of 1,024 open connections"};

static void reply(int client, int status, const char *phrase, const char *body)
{
	char *text = xasprintf("HTTP/1.1 %d %s\r\nContent-Type: text/plain\r\nContent-Length: %zu\r\n"
	                       "Cache-Control: no-store\r\nConnection: close\r\n\r\naibox: %s\n",
	                       status, phrase, strlen("aibox: \n") + strlen(body), body);

	send(client, text, strlen(text), MSG_NOSIGNAL | MSG_DONTWAIT);
	free(text);
}

void reply_error(int client, const struct http_error *error)
{
	reply(client, error->status, error->reason, error->reason);
}

/* Many programs show only the status line, and others only the body, so each is enough by itself. */
void reply_refusal(const struct connection *connection, const struct verdict *verdict)
{
	struct explanation explanation = explain(verdict, &connection->target);
	char *phrase, *body;

	if (*explanation.fix) {
		phrase = xasprintf("Blocked by aibox. To allow it, run on the host: %s %s",
		                   connection->command, explanation.fix);
		body = xasprintf("%s.\nTo allow it, the user can run this on the host:\n  %s %s",
		                 explanation.sentence, connection->command, explanation.fix);
	} else {
		phrase = xasprintf("%saibox: %s", verdict->reason == FAILED ? "" : "Blocked by ",
		                   explanation.sentence);
		body = xstrdup(explanation.sentence);
	}
	reply(connection->client, verdict->reason == FAILED ? 502 : 403, phrase, body);
	free(phrase);
	free(body);
}

void reply_recent(int client)
{
	char *text = recent_text();

	reply(client, 200, "OK", text);
	free(text);
}
