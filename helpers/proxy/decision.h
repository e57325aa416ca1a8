/* The one decision on whether a box may connect, for the proxy and for "aibox net check". */
#pragma once

#include "proxy/policy.h"
#include "proxy/reach.h"

#define DETAIL_SIZE 320

enum reason {
	ALLOWED,
	BLOCKED_NO_POLICY,
	BLOCKED_NETWORK_NONE,
	BLOCKED_BROKERED,
	BLOCKED_NOT_LISTED,
	BLOCKED_PRIVATE,
	BLOCKED_LOOPBACK,
	BLOCKED_SPECIAL,
	BLOCKED_SERVER_NAME,
	FAILED,
};

struct verdict {
	enum reason reason;
	bool private;             /* a private rule names the target */
	bool may_ask;             /* only the lack of a rule stands in its way, and the mode is "ask" */
	char detail[DETAIL_SIZE]; /* the rule that allows it, or what went wrong; printable ASCII */
};

/* With no place, judges the name alone. Do that before resolving it: a DNS query can leak data. */
struct verdict decide(const struct policy *policy, const struct endpoint *target, const struct place *place,
                      time_t now);
/* The proxy to go through, whose kind is COMPANY_PROXY_NONE for a direct connection. */
const struct company_proxy *decide_route(const struct policy *policy, const struct endpoint *target);

struct verdict verdict_of(enum reason reason, const char *format, ...) __attribute__((format(printf, 2, 3)));
