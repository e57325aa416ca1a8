/*
 * A box's only way to the network. Everything that arrives on its sockets is hostile.
 *
 *   serve SOCKET POLICY LOG INBOX
 *                             the proxy. It may read POLICY's folder and write LOG's, so give each its own
 *   check POLICY HOST:PORT    the decision, without connecting: code, sentence, rule and fix, a line each
 *   ports POLICY              the host's loopback ports that appear in the guest
 */
#include <stdio.h>
#include <string.h>

#include "common/util.h"
#include "proxy/dial.h"
#include "proxy/explain.h"
#include "proxy/keeper.h"

static int check(const char *policy_path, const char *text)
{
	struct connection connection = {.client = -1, .server = -1};
	struct endpoint target;
	struct places places;

	if (!endpoint_parse(&target, text, strlen(text)) || !target.port) {
		puts("invalid");
		return 0;
	}
	connections_start(policy_path);
	struct verdict by_name = connection_aim(&connection, &target);
	struct verdict verdict =
		by_name.reason == ALLOWED ? dial_find_places(&connection, &by_name, &places) : by_name;
	struct explanation explanation = explain(&verdict, &target);

	printf("%s\n%s\n%s\n%s\n", explanation.code, explanation.sentence, by_name.detail, explanation.fix);
	return 0;
}

static int print_ports(const char *policy_path)
{
	static bool printed[UINT16_MAX + 1];
	time_t now = policy_now();
	struct policy policy;

	policy_read(&policy, policy_path);
	for (size_t index = 0; policy.mode != MODE_NONE && index < policy.rule_count; index++) {
		uint16_t port = policy.rules[index].endpoint.port;

		if (!rule_is_host_port(&policy.rules[index], now) || printed[port])
			continue;
		printed[port] = true;
		printf("%u\n", port);
	}
	policy_free(&policy);
	return 0;
}

int main(int count, char **arguments)
{
	if (count == 6 && strcmp(arguments[1], "serve") == 0)
		return keeper_run(arguments[2], arguments[3], arguments[4], arguments[5]);
	if (count == 4 && strcmp(arguments[1], "check") == 0)
		return check(arguments[2], arguments[3]);
	if (count == 3 && strcmp(arguments[1], "ports") == 0)
		return print_ports(arguments[2]);
	die_usage("serve SOCKET POLICY LOG INBOX | check POLICY HOST:PORT | ports POLICY");
}
