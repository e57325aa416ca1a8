#include "guest-net/routes.h"

#include <errno.h>
#include <net/if.h>
#include <netinet/in.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

#include <linux/fib_rules.h>
#include <linux/rtnetlink.h>

#include "common/util.h"
#include "guest-net/addresses.h"

#define LOOPBACK_INDEX 1
/*
 * A routing table of our own, consulted after the main one, so that Docker's subnets win. In the local table,
 * the route would make Docker's rules for published ports take every address for the guest's.
 */
#define TABLE 198
#define RULE_PRIORITY 40000
#define CREATE (NLM_F_CREATE | NLM_F_EXCL)

struct message {
	struct nlmsghdr header;
	char body[256];
};

static void add(struct message *message, const void *data, size_t length)
{
	memcpy(message->body + message->header.nlmsg_len - NLMSG_HDRLEN, data, length);
	message->header.nlmsg_len += (uint32_t)NLMSG_ALIGN(length);
}

static void add_attribute(struct message *message, uint16_t type, const void *data, size_t length)
{
	add(message, &(struct rtattr){(uint16_t)RTA_LENGTH(length), type}, sizeof(struct rtattr));
	add(message, data, length);
}

static void add_number(struct message *message, uint16_t type, uint32_t number)
{
	add_attribute(message, type, &number, sizeof(number));
}

static struct message begin(uint16_t type, uint16_t flags, const void *fixed_part, size_t length)
{
	struct message message = {.header = {.nlmsg_len = NLMSG_HDRLEN,
	                                     .nlmsg_type = type,
	                                     .nlmsg_flags = NLM_F_REQUEST | NLM_F_ACK | flags}};

	add(&message, fixed_part, length);
	return message;
}

static int open_netlink(uint32_t groups)
{
	struct sockaddr_nl address = {.nl_family = AF_NETLINK, .nl_groups = groups};
	int fd = socket(AF_NETLINK, SOCK_RAW | SOCK_CLOEXEC, NETLINK_ROUTE);

	if (fd < 0 || bind(fd, (struct sockaddr *)&address, sizeof(address)) < 0)
		die_errno("cannot open a netlink socket");
	return fd;
}

static void submit(const struct message *message, const char *purpose)
{
	int fd = open_netlink(0);
	struct {
		struct nlmsghdr header;
		struct nlmsgerr result;
	} answer;

	if (send(fd, message, message->header.nlmsg_len, 0) < 0 ||
	    recv(fd, &answer, sizeof(answer), 0) != (ssize_t)sizeof(answer))
		die_errno("cannot %s", purpose);
	errno = -answer.result.error;
	if (errno != 0 && errno != EEXIST)
		die_errno("cannot %s", purpose);
	close(fd);
}

static void raise_loopback(void)
{
	struct ifinfomsg link = {.ifi_index = LOOPBACK_INDEX, .ifi_flags = IFF_UP, .ifi_change = IFF_UP};
	struct message message = begin(RTM_SETLINK, 0, &link, sizeof(link));

	submit(&message, "bring the loopback device up");
}

static void add_resolver_address(void)
{
	struct ifaddrmsg address = {.ifa_family = AF_INET, .ifa_prefixlen = 32, .ifa_index = LOOPBACK_INDEX};
	struct message message = begin(RTM_NEWADDR, CREATE, &address, sizeof(address));

	add_number(&message, IFA_LOCAL, htonl(RESOLVER_ADDRESS));
	submit(&message, "add the resolver's address");
}

static void add_local_default_route(void)
{
	struct rtmsg route = {.rtm_family = AF_INET,
	                      .rtm_table = TABLE,
	                      .rtm_protocol = RTPROT_STATIC,
	                      .rtm_scope = RT_SCOPE_HOST,
	                      .rtm_type = RTN_LOCAL};
	struct message message = begin(RTM_NEWROUTE, CREATE, &route, sizeof(route));

	add_number(&message, RTA_OIF, LOOPBACK_INDEX);
	add_number(&message, RTA_PREFSRC, htonl(RESOLVER_ADDRESS));
	submit(&message, "add the route");
}

static void add_tcp_rule(void)
{
	struct fib_rule_hdr rule = {.family = AF_INET, .table = TABLE, .action = FR_ACT_TO_TBL};
	struct message message = begin(RTM_NEWRULE, CREATE, &rule, sizeof(rule));

	add_number(&message, FRA_PRIORITY, RULE_PRIORITY);
	add_attribute(&message, FRA_IP_PROTO, &(uint8_t){IPPROTO_TCP}, 1);
	submit(&message, "add the routing rule");
}

void routes_install(void)
{
	raise_loopback();
	add_resolver_address();
	add_local_default_route();
	add_tcp_rule();
}

int routes_watch_addresses(void)
{
	return open_netlink(RTMGRP_IPV4_IFADDR);
}
