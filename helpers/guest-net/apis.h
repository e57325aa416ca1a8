/*
 * Brokered APIs. A connection to one goes to a TLS server in the guest (aibox-apis.service), which
 * hands the plain requests to the host's broker. So the host needs no TLS server and no signing key.
 */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* By the host's list, whose lines are "HOST PORT EXPIRY". EXPIRY is a Unix time, or 0. */
bool apis_include(const char *host, uint16_t port);
void apis_relay(int client);
