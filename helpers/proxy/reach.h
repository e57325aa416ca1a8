/* Where an address leads: to the internet, or to one of the host's own networks. */
#pragma once

#include <ifaddrs.h>
#include <netinet/in.h>

/* From the easiest to allow to the hardest. */
enum reach {
	REACH_PUBLIC,
	REACH_PRIVATE, /* also carrier-grade NAT, unique-local, and the host's addresses and subnets */
	REACH_LOOPBACK,
	REACH_SPECIAL, /* link-local, unspecified and multicast */
};

struct place {
	struct in6_addr address;
	enum reach reach;
};

/* The interfaces are from getifaddrs; with NULL, only the fixed ranges count. */
enum reach reach_of(const struct in6_addr *address, const struct ifaddrs *interfaces);
