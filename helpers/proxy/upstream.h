/* The company proxy that connections go through, and the hosts that go round it. */
#pragma once

#include "proxy/endpoint.h"

#define CREDENTIALS_LIMIT 1536

enum upstream_kind { UPSTREAM_NONE, UPSTREAM_HTTP, UPSTREAM_UNUSABLE };

struct upstream {
	enum upstream_kind kind;
	struct endpoint endpoint;
	/* A whole Proxy-Authorization line, or empty. */
	char authorization[CREDENTIALS_LIMIT / 3 * 4 + 64];
};

/* Anything but http://[USER[:PASSWORD]@]HOST[:PORT] is unusable, and is never gone round. */
void upstream_parse(struct upstream *upstream, const char *url);
/* Whether a list in the form of NO_PROXY names the target. */
bool upstream_is_bypassed(const char *list, const struct endpoint *target);
