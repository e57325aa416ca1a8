/* Takes a caught connection through the host's proxy. */
#pragma once

#include <stdint.h>

/* Returns when the connection is over. The caller closes it. */
void relay(int client, const char *host, uint16_t port);
