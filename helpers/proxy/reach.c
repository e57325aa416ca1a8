#include "proxy/reach.h"

#include <net/if.h>
#include <sys/param.h>

#include "common/util.h"
#include "proxy/endpoint.h"

#define IPV4(first, second, bits) {.s6_addr = {[10] = 0xff, 0xff, first, second}}, 96 + (bits)
#define IPV6(bits, ...) {.s6_addr = {__VA_ARGS__}}, bits
#define IPV6_SUBNET_BITS 64U

static const struct {
	struct in6_addr network;
	unsigned bits;
	enum reach reach;
} ranges[] = {
	{IPV4(0, 0, 8), REACH_SPECIAL},
	{IPV4(10, 0, 8), REACH_PRIVATE},
	{IPV4(100, 64, 10), REACH_PRIVATE},
	{IPV4(127, 0, 8), REACH_LOOPBACK},
	{IPV4(169, 254, 16), REACH_SPECIAL},
	{IPV4(172, 16, 12), REACH_PRIVATE},
	{IPV4(192, 168, 16), REACH_PRIVATE},
	{IPV4(224, 0, 4), REACH_SPECIAL},
	{IPV6(48, 0, 0x64, 0xff, 0x9b, 0, 1), REACH_PRIVATE}, /* a site's own NAT64 */
	{IPV6(7, 0xfc), REACH_PRIVATE},
	{IPV6(10, 0xfe, 0x80), REACH_SPECIAL},
	{IPV6(10, 0xfe, 0xc0), REACH_PRIVATE},
	{IPV6(8, 0xff), REACH_SPECIAL},
};

/* IPv6 ranges that carry an IPv4 address: where it starts, and what it is XORed with. */
static const struct {
	struct in6_addr network;
	unsigned bits, offset;
	uint8_t mask;
} carriers[] = {
	{IPV6(96, 0), 12, 0},                   /* compatible, and so also :: */
	{IPV6(96, [8] = 0xff, 0xff), 12, 0},    /* translated */
	{IPV6(96, 0, 0x64, 0xff, 0x9b), 12, 0}, /* NAT64 */
	{IPV6(48, 0, 0x64, 0xff, 0x9b, 0, 1), 12, 0},
	{IPV6(16, 0x20, 0x02), 2, 0},     /* 6to4 */
	{IPV6(32, 0x20, 0x01), 12, 0xff}, /* Teredo */
};

static bool is_on_link(const struct in6_addr *address, const struct ifaddrs *interface)
{
	struct in6_addr own, mask, peer;
	unsigned bits = 0;

	if (!address_from_socket(&own, interface->ifa_addr))
		return false;
	if (!address_from_socket(&mask, interface->ifa_netmask))
		return IN6_ARE_ADDR_EQUAL(address, &own);
	bool ipv4 = IN6_IS_ADDR_V4MAPPED(&own);

	for (size_t at = 0; at < sizeof(mask); at++)
		bits += ipv4 && at < 12 ? 8 : (unsigned)__builtin_popcount(mask.s6_addr[at]);
	/* DHCPv6 gives a host a /128, though its neighbours share the /64. */
	if (!ipv4 && !IN6_IS_ADDR_LOOPBACK(&own))
		bits = MIN(bits, IPV6_SUBNET_BITS);
	return address_within(address, &own, bits) ||
	       ((interface->ifa_flags & IFF_POINTOPOINT) &&
	        address_from_socket(&peer, interface->ifa_dstaddr) && address_within(address, &peer, bits));
}

static enum reach plain_reach(const struct in6_addr *address, const struct ifaddrs *interfaces)
{
	for (size_t index = 0; index < COUNT_OF(ranges); index++)
		if (address_within(address, &ranges[index].network, ranges[index].bits))
			return ranges[index].reach;
	for (; interfaces; interfaces = interfaces->ifa_next)
		if (is_on_link(address, interfaces))
			return REACH_PRIVATE;
	return REACH_PUBLIC;
}

enum reach reach_of(const struct in6_addr *address, const struct ifaddrs *interfaces)
{
	if (IN6_IS_ADDR_LOOPBACK(address))
		return REACH_LOOPBACK;
	enum reach outer = plain_reach(address, interfaces);

	for (size_t index = 0; index < COUNT_OF(carriers); index++) {
		if (!address_within(address, &carriers[index].network, carriers[index].bits))
			continue;
		uint8_t bytes[4];

		for (size_t at = 0; at < sizeof(bytes); at++)
			bytes[at] = address->s6_addr[carriers[index].offset + at] ^ carriers[index].mask;
		struct in6_addr ipv4 = address_from_ipv4(bytes);
		enum reach inner = plain_reach(&ipv4, interfaces);

		return MAX(inner, outer);
	}
	return outer;
}
