/* Carries DNS messages over UDP and TCP. */
#pragma once

#include "guest-net/names.h"

/*
 * Answers one waiting datagram. The socket that receives is not bound to port 53, which stays free for
 * the user's servers, so the reply leaves through a raw socket.
 */
void resolver_serve_datagram(struct names *names, int receiver, int raw_sender);

/* Answers queries until the client hangs up or falls silent. */
void resolver_serve_stream(struct names *names, int client);
