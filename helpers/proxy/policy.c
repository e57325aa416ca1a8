#include "proxy/policy.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "common/number.h"
#include "common/util.h"
#include "proxy/reach.h"

#define FIRST_LINE "aibox-policy 1"

static bool parse_pattern(struct rule *rule, const char *text)
{
	rule->label = text;
	rule->wildcard = strncmp(text, "*.", 2) == 0;
	text += rule->wildcard ? 2 : 0;
	return endpoint_parse(&rule->endpoint, text, strlen(text)) &&
	       !(rule->wildcard && (rule->endpoint.numeric || rule->kind != RULE_ALLOW));
}

/* A permission that cannot be read permits nothing, and leaves the others in force. */
static void add_permission(struct policy *policy, enum rule_kind kind, char *fields)
{
	const char *pattern = strsep(&fields, "\t"), *expiry = strsep(&fields, "\t"), *preset = fields;
	struct rule rule = {.kind = kind};

	if (!preset || strchr(preset, '\t') || !parse_pattern(&rule, pattern))
		return;
	rule.expiry = number_parse(expiry, LLONG_MAX);
	if (strcmp(preset, "-") != 0)
		rule.label = preset;
	if (rule.expiry >= 0)
		policy->rules[policy->rule_count++] = rule;
}

static bool add_brokered(struct policy *policy, const char *pattern)
{
	struct rule *rule = &policy->rules[policy->rule_count++];

	*rule = (struct rule){.kind = RULE_BROKERED};
	if (!parse_pattern(rule, pattern))
		return false;
	/* Block port 80 as well as 443: a provider might accept an upload on either. */
	if (rule->endpoint.port == HTTPS_PORT)
		rule->endpoint.port = 0;
	return true;
}

static enum mode parse_mode(const char *text)
{
	if (strcmp(text, "allowlist") == 0)
		return MODE_ALLOWLIST;
	if (strcmp(text, "ask") == 0)
		return MODE_ASK;
	if (strcmp(text, "open") == 0)
		return MODE_OPEN;
	return strcmp(text, "none") == 0 ? MODE_NONE : MODE_UNREADABLE;
}

static bool parse_line(struct policy *policy, char *line)
{
	const char *key = strsep(&line, "\t");

	if (!line)
		return false;
	if (strcmp(key, "allow") == 0)
		add_permission(policy, RULE_ALLOW, line);
	else if (strcmp(key, "private") == 0)
		add_permission(policy, RULE_PRIVATE, line);
	else if (strcmp(key, "brokered") == 0)
		return add_brokered(policy, line);
	else if (strcmp(key, "network") == 0)
		policy->mode = parse_mode(line);
	else if (strcmp(key, "command") == 0)
		snprintf(policy->command, sizeof(policy->command), "%s", line);
	else if (strcmp(key, "upstream") == 0)
		company_proxy_parse(&policy->company_proxy, line);
	else if (strcmp(key, "direct") == 0)
		policy->direct = line;
	else
		return false;
	return true;
}

static bool parse_lines(struct policy *policy, char *rest)
{
	if (strcmp(strsep(&rest, "\n"), FIRST_LINE) != 0)
		return false;
	while (rest && strcmp(rest, "end\n") != 0)
		if (!parse_line(policy, strsep(&rest, "\n")))
			return false;
	return rest && policy->mode != MODE_UNREADABLE;
}

void policy_parse(struct policy *policy, const char *text, size_t length)
{
	size_t lines = 1;

	for (size_t at = 0; at < length; at++)
		lines += text[at] == '\n';
	*policy = (struct policy){.command = "aibox", .direct = ""};
	policy->text = memcpy(xcalloc(length + 1, 1), text, length);
	policy->rules = xcalloc(lines, sizeof(struct rule));
	if (strlen(policy->text) != length || !parse_lines(policy, policy->text)) {
		policy->mode = MODE_UNREADABLE;
		policy->rule_count = 0;
	}
}

void policy_read(struct policy *policy, const char *path)
{
	size_t length;
	char *text = read_file(path, SIZE_MAX, &length);

	policy_parse(policy, text ? text : "", text ? length : 0);
	free(text);
}

void policy_free(struct policy *policy)
{
	free(policy->text);
	free(policy->rules);
	*policy = (struct policy){0};
}

bool rule_is_live(const struct rule *rule, time_t now)
{
	return rule->expiry == 0 || now < rule->expiry;
}

bool rule_is_host_port(const struct rule *rule, time_t now)
{
	const struct endpoint *endpoint = &rule->endpoint;

	return rule->kind != RULE_BROKERED && rule_is_live(rule, now) && endpoint->numeric &&
	       endpoint->port && reach_of(&endpoint->address, NULL) == REACH_LOOPBACK;
}

/* Not time(), which can lag behind a timer that has just fired and keep an expired rule alive. */
time_t policy_now(void)
{
	struct timespec now;

	clock_gettime(CLOCK_REALTIME, &now);
	return now.tv_sec;
}
