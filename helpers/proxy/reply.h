/* The proxy's own answers. Each is the last thing on its connection. */
#pragma once

#include "common/http.h"
#include "proxy/connection.h"

extern const struct http_error over_the_limit;

/* These never wait: a guest that is not reading misses the answer. */
void reply_error(int client, const struct http_error *error);
void reply_refusal(const struct connection *connection, const struct verdict *verdict);
void reply_recent(int client);
