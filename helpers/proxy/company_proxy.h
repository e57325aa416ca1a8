/* The company proxy that connections go through, and the hosts that go round it. */
#pragma once

#include "proxy/endpoint.h"

#define CREDENTIALS_LIMIT 1536

enum company_proxy_kind { COMPANY_PROXY_NONE, COMPANY_PROXY_HTTP, COMPANY_PROXY_UNUSABLE };

struct company_proxy {
	enum company_proxy_kind kind;
	struct endpoint endpoint;
	/* A whole Proxy-Authorization line, or empty. */
	char authorization[CREDENTIALS_LIMIT / 3 * 4 + 64];
};

/* Any form but http://[USER[:PASSWORD]@]HOST[:PORT] is unusable: connections fail, not go direct. */
void company_proxy_parse(struct company_proxy *company_proxy, const char *url);
/* Whether a list in the form of NO_PROXY names the target. */
bool company_proxy_is_bypassed(const char *list, const struct endpoint *target);
