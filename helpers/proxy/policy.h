/*
 * A box's rules, as lib/net/policy.sh writes them. Fields are separated by tabs:
 *
 *   aibox-policy 1
 *   command   aibox -b NAME       how the user addresses this box
 *   network   allowlist|ask|open|none
 *   allow     RULE EXPIRY PRESET  EXPIRY is a Unix time, or 0; PRESET is "-" for none
 *   private   RULE EXPIRY PRESET
 *   brokered  HOST:PORT
 *   upstream  URL                 the company proxy
 *   direct    LIST                as NO_PROXY
 *   end                           so that a file cut short is no policy
 */
#pragma once

#include <time.h>

#include "proxy/company_proxy.h"
#include "proxy/endpoint.h"

#define COMMAND_SIZE 64

enum mode { MODE_UNREADABLE, MODE_NONE, MODE_ALLOWLIST, MODE_ASK, MODE_OPEN };
enum rule_kind { RULE_ALLOW, RULE_PRIVATE, RULE_BROKERED };

struct rule {
	enum rule_kind kind;
	bool wildcard;
	struct endpoint endpoint; /* port 0 means 80 and 443 */
	time_t expiry;
	const char *label; /* the preset, or else the rule as written */
};

struct policy {
	enum mode mode;
	char command[COMMAND_SIZE];
	struct rule *rules;
	size_t rule_count;
	struct company_proxy company_proxy;
	const char *direct;
	char *text;
};

/* These never fail: what cannot be read gives MODE_UNREADABLE and no rules. */
void policy_parse(struct policy *policy, const char *text, size_t length);
void policy_read(struct policy *policy, const char *path);
void policy_free(struct policy *policy);

bool rule_is_live(const struct rule *rule, time_t now);
/* Whether the rule makes a port of the host's loopback appear in the guest. */
bool rule_is_host_port(const struct rule *rule, time_t now);
/* The clock that rules expire by. */
time_t policy_now(void);
