#include "ide/session.h"

#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <unistd.h>

#include "common/http.h"
#include "common/socket.h"
#include "common/unix_socket.h"
#include "common/util.h"
#include "ide/bridge.h"
#include "ide/keeper.h"
#include "ide/notice.h"
#include "ide/websocket.h"

#define LOOK_EVERY_MS 1000
#define GREETING_MS 20000
#define FIRST_PAUSE_MS 2000
#define LONGEST_PAUSE_MS (600 * 1000)
#define WRITE_SECONDS 30

struct session {
	struct bridge bridge;
	struct websocket sockets[2];
	int keeper, reply;
	struct ide_wish wish;
	struct ide_offer ide;
	long long next_look, greeted_at, dropped_at, pause;
	int dropped_by;
	bool settled; /* Set once the first search for an IDE is over. Earlier calls would fail. */
};

void session_turn_away(int guest, const char *status, const char *reason)
{
	char *text = xasprintf("HTTP/1.1 %s\r\nConnection: close\r\nContent-Length: %zu\r\n\r\naibox: %s\n",
	                       status, strlen("aibox: \n") + strlen(reason), reason);

	notice("refused to the box: a connection: %s", reason);
	send(guest, text, strlen(text), MSG_DONTWAIT);
	free(text);
}

/* The target may name the folder that Claude Code runs in, which only chooses among the share's IDEs. */
static void choose_folder(struct session *session, const char *target)
{
	const struct share *share = &session->bridge.share;
	char *encoded = xasprintf("%.*s", (int)strcspn(target + 1, "?"), target + 1);
	char *path = uri_decode(encoded), *folder = share_file_of_guest(share, path);

	snprintf(session->wish.folder, PATH_MAX, "%s", folder ? folder : share->host);
	free(folder);
	free(path);
	free(encoded);
}

static bool is_upgrade(const struct http_head *head)
{
	return strcmp(head->method, "GET") == 0 && head->target[0] == '/' &&
	       http_header_has_token(head, "Upgrade", "websocket") &&
	       http_header_has_token(head, "Sec-WebSocket-Version", "13") &&
	       http_header(head, "Sec-WebSocket-Key");
}

static void welcome(int guest, const struct http_head *head)
{
	char answer[WEBSOCKET_ANSWER_SIZE];

	websocket_answer(http_header(head, "Sec-WebSocket-Key"), answer);
	char *text =
		xasprintf("HTTP/1.1 101 Switching Protocols\r\nConnection: Upgrade\r\nUpgrade: websocket\r\n"
	                  "Sec-WebSocket-Accept: %s\r\n%s\r\n",
	                  answer,
	                  http_header_has_token(head, "Sec-WebSocket-Protocol", "mcp")
	                          ? "Sec-WebSocket-Protocol: mcp\r\n"
	                          : "");

	write_all(guest, text, strlen(text));
	free(text);
}

static bool shake_hands(struct session *session, int guest)
{
	static struct http_reader reader;
	struct http_head head;
	size_t length;
	char *text;

	http_reader_start(&reader, guest);
	const struct http_error *error = http_read_head(&reader, HTTP_HEAD_SECONDS * 1000, &text, &length);
	bool agreed = !error && !http_parse_request(text, length, &head) && is_upgrade(&head) &&
	              reader.start == reader.end;

	if (agreed) {
		choose_folder(session, head.target);
		welcome(guest, &head);
	} else if (!error || error->status != 0) {
		session_turn_away(guest, "400 Bad Request", "the IDE bridge speaks only WebSocket");
	}
	free(text);
	return agreed;
}

static void send_to(void *context, enum side to, const char *message)
{
	websocket_send(&((struct session *)context)->sockets[to], message);
}

static void hear_guest(void *bridge, const char *message, size_t length)
{
	bridge_from_guest(bridge, message, length);
}

static void hear_ide(void *bridge, const char *message, size_t length)
{
	bridge_from_ide(bridge, message, length);
}

static void leave_ide(struct session *session, const char *cause)
{
	if (session->bridge.state == IDE_ABSENT)
		return;
	bridge_leave_ide(&session->bridge);
	websocket_close(&session->sockets[IDE]);
	session->wish.fit = 0;
	notice("left %s on port %d: %s", session->ide.name, session->ide.port, cause);
}

/* Each drop doubles the pause, so we do not fight over an IDE that takes one client at a time. */
static void lose_ide(struct session *session, const char *cause)
{
	if (session->dropped_by != session->ide.port || now_ms() - session->greeted_at > LONGEST_PAUSE_MS)
		session->pause = FIRST_PAUSE_MS;
	else
		session->pause = MIN(2 * session->pause, LONGEST_PAUSE_MS);
	session->dropped_by = session->ide.port;
	session->dropped_at = now_ms();
	char *text = xasprintf("%s (next try there in %lld s)", cause, session->pause / 1000);

	leave_ide(session, text);
	free(text);
}

static void look_for_ide(struct session *session)
{
	int pair[2];

	session->wish.shunned_port =
		now_ms() - session->dropped_at < session->pause ? session->dropped_by : 0;
	if (socketpair(AF_UNIX, SOCK_STREAM, 0, pair) < 0 ||
	    unix_send(session->keeper, &session->wish, sizeof(session->wish), pair[1]) < 0)
		die_errno("cannot look for an IDE");
	close(pair[1]);
	session->reply = pair[0];
}

static void take_offer(struct session *session)
{
	struct ide_offer offer;
	int fd;
	bool offered = unix_receive(session->reply, &offer, sizeof(offer), &fd) == sizeof(offer) && fd >= 0;

	close(session->reply);
	session->reply = -1;
	session->next_look = now_ms() + LOOK_EVERY_MS;
	if (!offered) {
		if (!session->settled && session->bridge.state == IDE_ABSENT)
			notice("waiting for an IDE that has %s open", session->wish.folder);
		return;
	}
	leave_ide(session, "another window is nearer to the project");
	socket_set_timeout(fd, SO_SNDTIMEO, WRITE_SECONDS);
	session->sockets[IDE] = (struct websocket){.fd = fd, .is_client = true};
	session->ide = offer;
	session->wish.fit = offer.fit;
	session->greeted_at = now_ms();
	session->bridge.share.workspace = session->ide.workspace;
	session->bridge.share.real_workspace = session->ide.real_workspace;
	notice("connected to %s on port %d, which has %s open", offer.name, offer.port, offer.workspace);
	bridge_ide_found(&session->bridge);
}

/* Returns false when the guest has gone. */
static bool take_turn(struct session *session)
{
	struct websocket *guest = &session->sockets[GUEST], *ide = &session->sockets[IDE];

	/* Look for a better IDE only while no call waits, since a change of IDE would fail it. */
	if (session->reply < 0 && session->bridge.call_count == 0 && now_ms() >= session->next_look)
		look_for_ide(session);
	struct pollfd events[] = {{session->settled ? guest->fd : -1, POLLIN, 0},
	                          {ide->fd, POLLIN, 0},
	                          {session->reply, POLLIN, 0}};

	poll(events, COUNT_OF(events), LOOK_EVERY_MS);
	if (events[1].revents && !websocket_read(ide, hear_ide, &session->bridge))
		lose_ide(session, ide->fault ? ide->fault : "it closed the connection");
	if (session->bridge.state == IDE_GREETED && now_ms() - session->greeted_at > GREETING_MS)
		lose_ide(session, "it did not agree to speak MCP");
	if (events[2].revents)
		take_offer(session);
	session->settled |= session->reply < 0 && session->bridge.state != IDE_GREETED;
	return !events[0].revents || websocket_read(guest, hear_guest, &session->bridge);
}

void session_serve(int guest, int keeper, const struct share *share)
{
	static struct session session;

	session.bridge = (struct bridge){.share = *share, .send = send_to, .context = &session};
	session.sockets[GUEST].fd = guest;
	session.sockets[IDE].fd = session.reply = -1;
	session.keeper = keeper;
	socket_set_timeout(guest, SO_SNDTIMEO, WRITE_SECONDS);
	if (!shake_hands(&session, guest))
		return;
	while (take_turn(&session))
		continue;
	if (session.sockets[GUEST].fault)
		notice("refused to the box: %s", session.sockets[GUEST].fault);
	leave_ide(&session, "the box closed the connection");
}
