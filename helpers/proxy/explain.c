#include "proxy/explain.h"

#include <stdio.h>

static const struct {
	const char *code, *predicate;
} reasons[] = {
	[ALLOWED] = {"allowed", "is allowed by "},
	[BLOCKED_NO_POLICY] = {"no-policy", "is blocked, since the proxy cannot read its rules"},
	[BLOCKED_NETWORK_NONE] = {"network-none", "is blocked, since this box's network is set to none"},
	[BLOCKED_BROKERED] = {"brokered",
                              "is reached only through the key broker, at http://127.0.0.1:3129/"},
	[BLOCKED_NOT_LISTED] = {"not-listed", "is not on the allow list"},
	[BLOCKED_PRIVATE] = {"private", "leads to a private network, or to a network that the host is on"},
	[BLOCKED_LOOPBACK] = {"loopback", "leads to the host's loopback"},
	[BLOCKED_SPECIAL] = {"special", "leads to a link-local, multicast or unspecified address"},
	[BLOCKED_SERVER_NAME] = {"server-name", "is blocked, since its TLS handshake "},
	[FAILED] = {"failed", "cannot be reached: "},
};

static void suggest_rule(char *fix, const struct endpoint *target, bool needs_port, const char *option)
{
	/* A shell would take the brackets for a pattern. */
	const char *quote = *target->host == '[' ? "'" : "";
	char port[sizeof(":65535")] = "";

	if (needs_port || (target->port != HTTP_PORT && target->port != HTTPS_PORT))
		snprintf(port, sizeof(port), ":%u", target->port);
	snprintf(fix, FIX_SIZE, "net allow %s%s%s%s%s", quote, target->host, port, quote, option);
}

struct explanation explain(const struct verdict *verdict, const struct endpoint *target)
{
	enum reason reason = verdict->reason;
	struct explanation explanation = {.code = reasons[reason].code};

	snprintf(explanation.sentence, sizeof(explanation.sentence), "%s:%u %s%s", target->host, target->port,
	         reasons[reason].predicate, verdict->detail);
	if (reason == BLOCKED_NOT_LISTED)
		suggest_rule(explanation.fix, target, false, "");
	else if (reason == BLOCKED_PRIVATE)
		suggest_rule(explanation.fix, target, false, target->numeric ? "" : " --private");
	else if (reason == BLOCKED_LOOPBACK && target->numeric)
		suggest_rule(explanation.fix, target, true, "");
	else if (reason == BLOCKED_NETWORK_NONE)
		snprintf(explanation.fix, FIX_SIZE, "config set network allowlist");
	else if (reason == BLOCKED_NO_POLICY)
		snprintf(explanation.fix, FIX_SIZE, "restart");
	return explanation;
}
