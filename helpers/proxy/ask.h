/* The mode "ask": a connection to a host that no rule names waits for the user's answer. */
#pragma once

#include "proxy/connection.h"

/* The verdict on the connection's target once the user has had their say. Nothing is looked up. */
struct verdict ask_user(struct connection *connection, const struct verdict *not_listed);
