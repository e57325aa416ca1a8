#include "proxy/ask.h"

#include <poll.h>
#include <stdio.h>
#include <string.h>

#include "common/inbox.h"
#include "common/util.h"
#include "proxy/dial.h"

#define ASK_SECONDS 60
/* Connections that may wait at once. The others of CONNECTION_LIMIT stay free for allowed hosts. */
#define WAITER_LIMIT 256

static atomic_int waiters;

/* With no look-up, only the name can tell. Any other name is still judged by its addresses after a yes. */
static bool is_local_name(const char *host)
{
	static const char *const local[] = {"*.local",     "*.localdomain", "*.internal", "*.lan",
	                                    "*.home.arpa", "*.home",        "*.corp",     NULL};

	return !strchr(host, '.') || matches_any(host, local, 0);
}

/* What would become of the connection after a yes, as far as that is known without a look-up. */
static struct verdict foresee(struct connection *connection)
{
	struct places places;

	if (!connection->target.numeric)
		return (struct verdict){.reason = is_local_name(connection->target.host) ? BLOCKED_PRIVATE
		                                                                         : ALLOWED};
	connection->approved = true;
	struct verdict verdict = dial_find_places(connection, &(struct verdict){.reason = ALLOWED}, &places);

	connection->approved = false;
	return verdict;
}

/* A rule that the user adds meanwhile, or another mode, also ends the wait. */
static enum inbox_state await_answer(struct connection *connection, const struct inbox_ticket *ticket)
{
	struct pollfd guest = {.fd = connection->client, .events = POLLRDHUP};
	enum inbox_state state;

	while ((state = inbox_look(ticket)) == INBOX_WAITING)
		if (poll(&guest, 1, INBOX_LOOK_MS) > 0 ||
		    !connection_aim(connection, &connection->target).may_ask)
			break;
	return state;
}

static enum inbox_state hold(struct connection *connection)
{
	char title[ENDPOINT_TEXT_SIZE];
	struct inbox_ticket ticket;

	snprintf(title, sizeof(title), "%s:%u", connection->target.host, connection->target.port);
	enum inbox_state state = inbox_add(&ticket, &(struct inbox_item){title, "", 0, ASK_SECONDS, true});

	if (state == INBOX_WAITING) {
		state = await_answer(connection, &ticket);
		inbox_leave(&ticket);
	}
	return state;
}

struct verdict ask_user(struct connection *connection, const struct verdict *not_listed)
{
	struct verdict verdict = foresee(connection);

	if (verdict.reason != ALLOWED)
		return verdict;
	if (++waiters > WAITER_LIMIT) {
		waiters--;
		return verdict_of(not_listed->reason, ", and %d connections wait for the user already",
		                  WAITER_LIMIT);
	}
	enum inbox_state state = hold(connection);

	waiters--;
	connection->approved = state == INBOX_APPROVED;
	verdict = connection_aim(connection, &connection->target);
	return verdict.may_ask ? verdict_of(verdict.reason, ", and %s", inbox_refusal(state)) : verdict;
}
