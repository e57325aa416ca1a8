#include "mcp/session.h"

#include <poll.h>
#include <stdlib.h>
#include <string.h>

#include "common/util.h"
#include "mcp/filter.h"
#include "mcp/lines.h"

#define GRANT_LIMIT ((size_t)1 << 20)
#define LOOK_MS 1000
/* npx or uvx may have to fetch the server first. */
#define GREETING_MS 120000
#define LAST_WORDS_MS 5000
#define SEE_LOG "; on the host, see: aibox mcp log --stderr"

struct session {
	struct filter filter;
	struct lines sockets[2];
	const char *grant_path;
	char *server_sum, *tools;
};

static void queue(void *session, enum side to, const char *message)
{
	lines_queue(&((struct session *)session)->sockets[to], message);
}

static void lose_server(struct session *session, const char *reason)
{
	if (session->filter.state == SERVER_GONE)
		return;
	call_log(&(struct logged_call){.name = session->filter.name, .call = "(the session)"}, "failed",
	         reason);
	filter_end(&session->filter, reason);
}

static void follow_grant(struct session *session)
{
	size_t length;
	char *text = read_file(session->grant_path, GRANT_LIMIT, &length), *rest = text;
	const char *sum = strsep(&rest, "\n"), *kind = strsep(&rest, "\n"), *tools = strsep(&rest, "\n");

	if (rest && !session->server_sum)
		session->server_sum = xstrdup(sum);
	if (!rest || strcmp(sum, session->server_sum) != 0) {
		lose_server(session, "this box has no such server, or the user has changed it");
	} else {
		session->filter.needs_approval = strcmp(kind, "allow") != 0;
		if (!rpc_is(session->tools, tools)) {
			free(session->tools);
			session->filter.tools = session->tools = xstrdup(tools);
			filter_announce_tools(&session->filter);
		}
	}
	free(text);
}

/* A side is heard only while what it could cause has room, so the queues stay near one message each. */
static bool may_hear(const struct session *session, enum side side)
{
	if (lines_are_queued(&session->sockets[GUEST]))
		return false;
	if (side == SERVER)
		return session->filter.state != SERVER_GONE;
	return session->filter.state == SERVER_GONE ||
	       (session->filter.state == SERVER_READY && !lines_are_queued(&session->sockets[SERVER]));
}

/* True if it took a message. */
static bool hear(struct session *session, enum side side)
{
	size_t length;
	const char *line = may_hear(session, side) ? lines_take(&session->sockets[side], &length) : NULL;

	if (line)
		(side == GUEST ? filter_from_guest : filter_from_server)(&session->filter, line, length);
	return line != NULL;
}

/* Returns false when the guest has gone. */
static bool await_sockets(struct session *session, int timeout_ms)
{
	struct pollfd waits[2];

	for (enum side side = GUEST; side <= SERVER; side++) {
		const struct lines *lines = &session->sockets[side];
		int events = (may_hear(session, side) ? POLLIN : 0) | (lines_are_queued(lines) ? POLLOUT : 0);

		waits[side] = (struct pollfd){.fd = events || side == GUEST ? lines->fd : -1,
		                              .events = (short)events};
	}
	poll(waits, COUNT_OF(waits), timeout_ms);
	for (enum side side = GUEST; side <= SERVER; side++)
		if (waits[side].revents & ~POLLOUT && may_hear(session, side))
			lines_receive(&session->sockets[side]);
	return !(waits[GUEST].revents & (POLLHUP | POLLERR));
}

static void check_server(struct session *session, long long started)
{
	const struct lines *server = &session->sockets[SERVER];

	if (server->is_too_long)
		lose_server(session, "the server sent a message of more than 16 MiB");
	else if (server->has_ended && may_hear(session, SERVER))
		lose_server(session, "the server has ended" SEE_LOG);
	else if (session->filter.state == SERVER_GREETED && now_ms() - started > GREETING_MS)
		lose_server(session, "the server did not answer in two minutes" SEE_LOG);
}

void session_run(int guest, int server, const char *name, const char *grant_path)
{
	static struct session session;
	long long started = now_ms(), last_useful = started;

	session.filter = (struct filter){.name = name, .tools = "", .send = queue, .context = &session};
	session.sockets[GUEST].fd = guest;
	session.sockets[SERVER].fd = server;
	session.grant_path = grant_path;
	filter_start(&session.filter);
	/* With its server gone, a session lasts just long enough to tell the agent why. */
	while (now_ms() - last_useful < LAST_WORDS_MS || session.filter.state != SERVER_GONE) {
		if (session.filter.state != SERVER_GONE)
			last_useful = now_ms();
		follow_grant(&session);
		bool heard_server = hear(&session, SERVER), heard_guest = hear(&session, GUEST);
		bool any_waits = filter_tend(&session.filter);

		if (!heard_server)
			check_server(&session, started);
		bool was_queued = lines_are_queued(&session.sockets[GUEST]) ||
		                  lines_are_queued(&session.sockets[SERVER]);

		lines_flush(&session.sockets[GUEST]);
		lines_flush(&session.sockets[SERVER]);
		bool is_flushed = !lines_are_queued(&session.sockets[GUEST]) &&
		                  !lines_are_queued(&session.sockets[SERVER]);

		/* More whole lines may have been read already, for which poll would not wake. */
		if (heard_server || heard_guest || (was_queued && is_flushed))
			continue;
		if (session.sockets[GUEST].has_ended ||
		    !await_sockets(&session, any_waits ? INBOX_LOOK_MS : LOOK_MS))
			break;
	}
	if (session.sockets[GUEST].is_too_long)
		lose_server(&session, "the agent sent a message of more than 16 MiB");
	filter_end(&session.filter, "the agent has left");
}
