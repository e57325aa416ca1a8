/* Any policy, with its company proxy and NO_PROXY: loopback is allowed only by a rule that names it. */
#include <assert.h>
#include <string.h>

#include "proxy/explain.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct endpoint target = {"a.example.org", .port = 443};
	struct place loopback = {IN6ADDR_LOOPBACK_INIT, REACH_LOOPBACK};
	struct policy policy;
	bool named = false;

	policy_parse(&policy, (const char *)data, size);
	for (size_t index = 0; index < policy.rule_count; index++) {
		named |= strcmp(policy.rules[index].endpoint.host, "[::1]") == 0;
		decide_route(&policy, &policy.rules[index].endpoint);
	}
	struct verdict verdict = decide(&policy, &target, &loopback, 1000);

	assert(verdict.reason != ALLOWED || (named && policy.mode >= MODE_ALLOWLIST));
	assert(!strpbrk(explain(&verdict, &target).sentence, "\t\r\n"));
	assert(strcspn(policy.company_proxy.authorization, "\r\n") + 2 >=
	       strlen(policy.company_proxy.authorization));
	policy_free(&policy);
	return 0;
}
