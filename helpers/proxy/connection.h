/*
 * The open connections and the policy in force, which all threads share. Each connection has a
 * thread, and other threads end it only by shutting its sockets down.
 */
#pragma once

#include <stdatomic.h>
#include <sys/queue.h>

#include "proxy/decision.h"

#define CONNECTION_LIMIT 1024

/* At the limit, a new connection takes the place of the idlest. */
enum idleness { BUSY, GUEST_DONE_SENDING, NO_REQUEST };

struct connection {
	int client, server; /* the server is -1 while there is none */
	uint16_t host_port; /* set when it came through a loopback rule's socket */
	struct endpoint target;
	struct company_proxy route;
	char command[COMMAND_SIZE];
	uint64_t sent, received; /* as the guest sees it */
	atomic_bool cut, crowded_out;
	atomic_bool approved; /* the user has let it reach its present target */
	_Atomic enum idleness idleness;

	/* The rest belongs to connection.c. */
	bool judged, placed;
	struct place place;
	TAILQ_ENTRY(connection) link;
};

/* Returns a timer that becomes readable when a rule expires; call connections_review then. */
int connections_start(const char *policy_path);
/* Read the policy again, and cut each connection that it no longer allows. */
void connections_review(void);
/* Cut them all, and give their threads a moment to write the log. */
void connections_stop(void);

/* Returns NULL when there is no room even for a connection that only gets an error. */
struct connection *connection_add(int client, uint16_t host_port);
void connection_remove(struct connection *connection);

/* Judge a new target by its name, and choose its route. A server of another target is dropped. */
struct verdict connection_aim(struct connection *connection, const struct endpoint *target);
/* The target that a loopback rule gives this connection's port. */
struct endpoint connection_host_port_target(const struct connection *connection);
struct verdict connection_judge(const struct connection *connection, const struct place *place);
/* Takes over a server's socket, if the rules still allow it. No place: a company proxy resolves it. */
struct verdict connection_attach(struct connection *connection, int server, const struct place *place);
void connection_drop_server(struct connection *connection);
