#include "proxy/decision.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "common/util.h"

struct verdict verdict_of(enum reason reason, const char *format, ...)
{
	struct verdict verdict = {.reason = reason};
	va_list arguments;

	va_start(arguments, format);
	vsnprintf(verdict.detail, sizeof(verdict.detail), format, arguments);
	va_end(arguments);
	keep_printable(verdict.detail);
	return verdict;
}

static bool rule_matches(const struct rule *rule, const struct endpoint *target)
{
	const struct endpoint *named = &rule->endpoint;

	if (named->port ? named->port != target->port
	                : target->port != HTTP_PORT && target->port != HTTPS_PORT)
		return false;
	if (rule->wildcard)
		return !target->numeric && name_is_under(target->host, named->host);
	return strcmp(target->host, named->host) == 0;
}

static const struct rule *find_rule(const struct policy *policy, enum rule_kind kind,
                                    const struct endpoint *target, time_t now)
{
	for (size_t index = 0; index < policy->rule_count; index++) {
		const struct rule *rule = &policy->rules[index];

		if (rule->kind == kind && rule_is_live(rule, now) && rule_matches(rule, target))
			return rule;
	}
	return NULL;
}

static const struct rule *find_permission(const struct policy *policy, const struct endpoint *target,
                                          time_t now)
{
	const struct rule *rule = find_rule(policy, RULE_PRIVATE, target, now);

	return rule ? rule : find_rule(policy, RULE_ALLOW, target, now);
}

static enum reason judge_place(const struct policy *policy, const struct place *place, uint16_t port,
                               bool private, time_t now)
{
	struct endpoint address = {.port = port};

	if (place->reach == REACH_PUBLIC || (place->reach == REACH_PRIVATE && private))
		return ALLOWED;
	endpoint_set_address(&address, &place->address);
	if (find_permission(policy, &address, now))
		return ALLOWED;
	if (place->reach == REACH_PRIVATE)
		return BLOCKED_PRIVATE;
	return place->reach == REACH_LOOPBACK ? BLOCKED_LOOPBACK : BLOCKED_SPECIAL;
}

struct verdict decide(const struct policy *policy, const struct endpoint *target, const struct place *place,
                      time_t now)
{
	if (policy->mode == MODE_UNREADABLE)
		return (struct verdict){.reason = BLOCKED_NO_POLICY};
	if (policy->mode == MODE_NONE)
		return (struct verdict){.reason = BLOCKED_NETWORK_NONE};
	if (find_rule(policy, RULE_BROKERED, target, now))
		return (struct verdict){.reason = BLOCKED_BROKERED};
	const struct rule *rule = find_permission(policy, target, now);
	bool private = rule && rule->kind == RULE_PRIVATE;
	struct place literal = {target->address, reach_of(&target->address, NULL)};

	if (!place && target->numeric)
		place = &literal;
	enum reason reason = place ? judge_place(policy, place, target->port, private, now) : ALLOWED;

	if (reason == ALLOWED && !rule && policy->mode != MODE_OPEN)
		reason = BLOCKED_NOT_LISTED;
	if (reason != ALLOWED)
		return (struct verdict){.reason = reason,
		                        .may_ask = reason == BLOCKED_NOT_LISTED && policy->mode == MODE_ASK};
	struct verdict verdict = verdict_of(ALLOWED, "%s", rule ? rule->label : "network:open");

	verdict.private = private;
	return verdict;
}

const struct company_proxy *decide_route(const struct policy *policy, const struct endpoint *target)
{
	static const struct company_proxy direct = {.kind = COMPANY_PROXY_NONE};

	/* Loopback and link-local addresses go direct: to a company proxy they would mean its own. */
	if (target->numeric && reach_of(&target->address, NULL) >= REACH_LOOPBACK)
		return &direct;
	return company_proxy_is_bypassed(policy->direct, target) ? &direct : &policy->company_proxy;
}
