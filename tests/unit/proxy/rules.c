/* Properties of host spelling and rule matching, against a model that knows only lists of labels. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

#include "common/util.h"
#include "proxy/decision.h"

#define ROUNDS 5000
#define NOW 1000

static const char *const labels[] = {"a", "ba", "a-b", "org"};
static const unsigned ports[] = {0, 22, 80, 443, 8443};
static unsigned short seed[3] = {1, 2, 3};

/* Labels run from the right. */
struct name {
	size_t count, labels[4];
	unsigned port;
	char text[64];
};

static size_t pick(size_t count)
{
	return (size_t)nrand48(seed) % count;
}

static struct name any_name(bool needs_port)
{
	struct name name = {.count = 1 + pick(3), .port = needs_port ? ports[1 + pick(4)] : ports[pick(5)]};
	char *at = name.text;

	for (size_t index = name.count; index-- > 0;) {
		name.labels[index] = pick(COUNT_OF(labels));
		at += sprintf(at, "%s%s", labels[name.labels[index]], index ? "." : "");
	}
	if (name.port)
		sprintf(at, ":%u", name.port);
	return name;
}

static bool model_matches(const struct name *rule, bool wildcard, const struct name *target)
{
	bool port = rule->port ? rule->port == target->port : target->port == 80 || target->port == 443;

	return port && (wildcard ? target->count > rule->count : target->count == rule->count) &&
	       memcmp(rule->labels, target->labels, rule->count * sizeof(size_t)) == 0;
}

static struct endpoint endpoint_of(const char *text)
{
	struct endpoint endpoint;

	assert_true(endpoint_parse(&endpoint, text, strlen(text)));
	return endpoint;
}

static struct verdict judge(const char *mode, const char *lines, const char *target, const char *address)
{
	char *text = xasprintf("aibox-policy 1\nnetwork\t%s\n%send\n", mode, lines);
	struct endpoint endpoint = endpoint_of(target);
	struct place place = {endpoint_of(address ? address : "1.1.1.1").address, REACH_PUBLIC};
	struct policy policy;

	place.reach = reach_of(&place.address, NULL);
	policy_parse(&policy, text, strlen(text));
	struct verdict verdict = decide(&policy, &endpoint, address ? &place : NULL, NOW);

	policy_free(&policy);
	free(text);
	return verdict;
}

static void a_target_is_allowed_exactly_when_a_live_rule_covers_it(void **state)
{
	size_t allowed = 0;

	(void)state;
	for (int round = 0; round < ROUNDS; round++) {
		struct name target = any_name(true);
		char lines[1024] = "", *at = lines;
		bool expected = false;

		for (size_t count = pick(8); count > 0; count--) {
			struct name rule = any_name(false);
			bool wildcard = pick(2);
			int expiry = pick(2) ? 0 : NOW - 1 + (int)pick(3);

			at += sprintf(at, "allow\t%s%s\t%d\t-\n", wildcard ? "*." : "", rule.text, expiry);
			expected |= (expiry == 0 || expiry > NOW) && model_matches(&rule, wildcard, &target);
		}
		assert_int_equal(judge("allowlist", lines, target.text, NULL).reason,
		                 expected ? ALLOWED : BLOCKED_NOT_LISTED);
		allowed += expected;
		if (!expected)
			continue;
		assert_int_equal(judge("none", lines, target.text, NULL).reason, BLOCKED_NETWORK_NONE);
		assert_int_equal(judge("open", lines, target.text, "10.0.0.1").reason, BLOCKED_PRIVATE);
		sprintf(at, "brokered\t%s\n", target.text);
		assert_int_equal(judge("open", lines, target.text, NULL).reason, BLOCKED_BROKERED);
	}
	assert_in_range(allowed, ROUNDS / 50, ROUNDS / 2);
}

static void every_spelling_of_an_address_is_that_address(void **state)
{
	(void)state;
	for (int round = 0; round < ROUNDS / 10; round++) {
		unsigned bits = (unsigned)jrand48(seed), top = bits >> 24, low = bits & 0xffff;
		char *canonical = xasprintf("%u.%u.%u.%u", top, bits >> 16 & 255, low >> 8, low & 255);
		char *spellings[] = {
			xasprintf("%u", bits),
			xasprintf("0X%X", bits),
			xasprintf("0%o.", bits),
			xasprintf("%u.%u", top, bits & 0xffffff),
			xasprintf("0x%x.0%o.%u", top, bits >> 16 & 255, low),
			xasprintf("[::ffff:%s]", canonical),
			xasprintf("[0:0::FFFF:%x:%x]", bits >> 16, low),
		};

		for (size_t index = 0; index < COUNT_OF(spellings); index++) {
			assert_string_equal(endpoint_of(spellings[index]).host, canonical);
			free(spellings[index]);
		}
		free(canonical);
	}
}

static void a_name_takes_only_letters_digits_and_three_marks(void **state)
{
	struct endpoint endpoint;

	(void)state;
	for (int byte = 0; byte < 256; byte++) {
		bool expected =
			byte &&
			strchr("abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-_.", byte);

		assert_int_equal(endpoint_parse(&endpoint, (char[]){'a', (char)byte, 'b'}, 3), expected);
	}
	for (size_t length = 250; length < 270; length++) {
		char name[270];

		for (size_t at = 0; at < length; at++)
			name[at] = at % 60 == 59 ? '.' : 'a';
		assert_int_equal(endpoint_parse(&endpoint, name, length), length <= 253);
	}
}

static void an_own_network_takes_the_right_kind_of_rule(void **state)
{
	static const struct {
		const char *lines, *address;
		enum reason reason;
	} cases[] = {
		{"allow\tx.org\t0\t-\n", "192.168.1.1", BLOCKED_PRIVATE},
		{"private\tx.org\t0\t-\n", "192.168.1.1", ALLOWED},
		{"private\tx.org:22\t0\t-\n", "192.168.1.1", BLOCKED_PRIVATE},
		{"private\t*.org\t0\t-\n", "192.168.1.1", BLOCKED_PRIVATE},
		{"private\tx.org\t999\t-\n", "192.168.1.1", BLOCKED_PRIVATE},
		{"private\tx.org\tsoon\t-\n", "192.168.1.1", BLOCKED_PRIVATE},
		{"private\tx.org\t0\t-\n", "127.0.0.2", BLOCKED_LOOPBACK},
		{"private\tx.org\t0\t-\n", "[fe80::1]", BLOCKED_SPECIAL},
		{"private\tx.org\t0\t-\n", "0.0.0.0", BLOCKED_SPECIAL},
		{"private\tx.org\t0\t-\n", "[64:ff9b::127.0.0.1]", BLOCKED_LOOPBACK},
		{"allow\t127.0.0.1:443\t0\t-\n", "127.0.0.1", ALLOWED},
		{"allow\t127.0.0.1:444\t0\t-\n", "127.0.0.1", BLOCKED_LOOPBACK},
		{"allow\t*.1\t0\t-\n", "10.0.0.1", BLOCKED_PRIVATE},
	};

	(void)state;
	for (size_t index = 0; index < COUNT_OF(cases); index++)
		assert_int_equal(judge("open", cases[index].lines, "x.org:443", cases[index].address).reason,
		                 cases[index].reason);
}

static void no_part_of_a_policy_is_a_policy(void **state)
{
	static const char whole[] =
		"aibox-policy 1\nnetwork\topen\nallow\tend\t0\t-\nbrokered\tx.org:443\nend\n";
	struct policy policy;

	(void)state;
	for (size_t length = 0; length <= strlen(whole); length++) {
		policy_parse(&policy, whole, length);
		assert_int_equal(policy.mode, length == strlen(whole) ? MODE_OPEN : MODE_UNREADABLE);
		policy_free(&policy);
	}
}

static void a_company_proxy_url_gives_basic_credentials(void **state)
{
	static const char *const cases[][2] = {
		{"http://a:b@p", "YTpi"},
		{"HTTP://a:bc@p/", "YTpiYw=="},
		{"http://a:b%40%@p:80", "YTpiQCU="},
		{"http://a:b@c@p", "YTpiQGM="},
		{"http://ab@p", "YWI6"},
	};
	struct company_proxy company_proxy;
	char line[64];

	(void)state;
	for (size_t index = 0; index < COUNT_OF(cases); index++) {
		company_proxy_parse(&company_proxy, cases[index][0]);
		snprintf(line, sizeof(line), "Proxy-Authorization: Basic %s\r\n", cases[index][1]);
		assert_string_equal(company_proxy.authorization, line);
		assert_true(endpoint_equal(&company_proxy.endpoint, &(struct endpoint){"p", .port = 80}));
	}
	company_proxy_parse(&company_proxy, "socks5://p:1080");
	assert_int_equal(company_proxy.kind, COMPANY_PROXY_UNUSABLE);
}

static void no_proxy_names_domains_addresses_and_ranges(void **state)
{
	static const char list[] = ",.a.org, *.b.org,c.org:22,10.0.0.0/9,fd00::/8,::1,1.2.3.4/33,<local>";
	static const char *const direct[] = {"a.org:1",      "x.b.org:1",   "c.org:22",
	                                     "10.127.0.1:1", "[fd12::1]:1", "[::1]:1"};
	static const char *const proxied[] = {"xa.org:1",    "c.org:23",  "10.128.0.1:1",
	                                      "[fc00::1]:1", "1.2.3.4:1", "org:1"};

	(void)state;
	for (size_t index = 0; index < COUNT_OF(direct); index++) {
		struct endpoint one = endpoint_of(direct[index]), other = endpoint_of(proxied[index]);

		assert_true(company_proxy_is_bypassed(list, &one));
		assert_false(company_proxy_is_bypassed(list, &other));
		assert_true(company_proxy_is_bypassed("*", &other));
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_target_is_allowed_exactly_when_a_live_rule_covers_it),
		cmocka_unit_test(every_spelling_of_an_address_is_that_address),
		cmocka_unit_test(a_name_takes_only_letters_digits_and_three_marks),
		cmocka_unit_test(an_own_network_takes_the_right_kind_of_rule),
		cmocka_unit_test(no_part_of_a_policy_is_a_policy),
		cmocka_unit_test(a_company_proxy_url_gives_basic_credentials),
		cmocka_unit_test(no_proxy_names_domains_addresses_and_ranges),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
