/* From a target that is allowed by name to a connected socket: resolve once, judge, connect. */
#pragma once

#include "proxy/connection.h"

#define PLACE_LIMIT 16

struct places {
	struct place list[PLACE_LIMIT];
	size_t count;
};

/*
 * The target's addresses that the rules allow, given the verdict on its name. A name that goes to
 * a company proxy is not looked up, and has none.
 */
struct verdict dial_find_places(const struct connection *connection, const struct verdict *by_name,
                                struct places *places);
/* Connect to the target, or to the company proxy on its route. */
struct verdict dial(struct connection *connection, const struct verdict *by_name);
