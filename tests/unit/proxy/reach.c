/* Properties of address classification, against a model in plain arithmetic. */
#include <arpa/inet.h>
#include <net/if.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdio.h>
#include <stdlib.h>

#include <cmocka.h>

#include "common/util.h"
#include "proxy/endpoint.h"
#include "proxy/reach.h"

static unsigned short seed[3] = {4, 5, 6};

static enum reach model(uint32_t bits)
{
	unsigned first = bits >> 24, second = bits >> 16 & 255;

	if (first == 127)
		return REACH_LOOPBACK;
	if (first == 0 || (first == 169 && second == 254) || (first >= 224 && first <= 239))
		return REACH_SPECIAL;
	if (first == 10 || (first == 100 && second >= 64 && second <= 127) ||
	    (first == 172 && second >= 16 && second <= 31) || (first == 192 && second == 168))
		return REACH_PRIVATE;
	return REACH_PUBLIC;
}

static struct in6_addr ipv4(uint32_t bits)
{
	return address_from_ipv4(&(uint32_t){htonl(bits)});
}

static enum reach reach_of_text(const char *text, const struct ifaddrs *interfaces)
{
	struct in6_addr address;

	assert_int_equal(inet_pton(AF_INET6, text, &address), 1);
	return reach_of(&address, interfaces);
}

static void both_ends_of_every_ipv4_block_agree_with_the_model(void **state)
{
	(void)state;
	for (uint32_t block = 0; block <= 0xffff; block++) {
		struct in6_addr first = ipv4(block << 16), last = ipv4(block << 16 | 0xffff);

		assert_int_equal(reach_of(&first, NULL), model(block << 16));
		assert_int_equal(reach_of(&last, NULL), model(block << 16));
	}
}

static void ipv4_inside_ipv6_is_judged_as_that_ipv4(void **state)
{
	(void)state;
	for (int round = 0; round < 5000; round++) {
		uint32_t bits = (uint32_t)jrand48(seed);
		unsigned high = bits >> 16, low = bits & 0xffff;
		char *carriers[] = {
			xasprintf("::%x:%x", high, low),
			xasprintf("::ffff:0:%x:%x", high, low),
			xasprintf("64:ff9b::%x:%x", high, low),
			xasprintf("2002:%x:%x::9", high, low),
			xasprintf("2001:0:102:304:0:1:%x:%x", high ^ 0xffff, low ^ 0xffff),
		};

		for (size_t index = 0; index < COUNT_OF(carriers); index++) {
			assert_int_equal(reach_of_text(carriers[index], NULL), model(bits));
			free(carriers[index]);
		}
	}
}

static void every_ipv6_prefix_agrees_with_the_model(void **state)
{
	(void)state;
	for (unsigned prefix = 0; prefix <= 0xffff; prefix++) {
		struct in6_addr address = {
			.s6_addr = {(uint8_t)(prefix >> 8), (uint8_t)prefix, 13, 184, [15] = 1}};
		enum reach expected = REACH_PUBLIC;

		if ((prefix >= 0xfc00 && prefix <= 0xfdff) || (prefix >= 0xfec0 && prefix <= 0xfeff))
			expected = REACH_PRIVATE;
		if ((prefix >= 0xfe80 && prefix <= 0xfebf) || prefix >= 0xff00)
			expected = REACH_SPECIAL;
		assert_int_equal(reach_of(&address, NULL), expected);
	}
	assert_int_equal(reach_of_text("::", NULL), REACH_SPECIAL);
	assert_int_equal(reach_of_text("::1", NULL), REACH_LOOPBACK);
	assert_int_equal(reach_of_text("64:ff9b:1::808:808", NULL), REACH_PRIVATE);
}

static void a_subnet_of_any_size_is_private_and_no_more(void **state)
{
	const uint32_t own = 0xcb007105;

	(void)state;
	for (unsigned size = 8; size <= 32; size++) {
		struct sockaddr_in address = {AF_INET, 0, {htonl(own)}, {0}};
		struct sockaddr_in mask = {AF_INET, 0, {htonl(~0U << (32 - size))}, {0}};
		struct ifaddrs interface = {.ifa_addr = (void *)&address, .ifa_netmask = (void *)&mask};
		struct ifaddrs unnumbered = {.ifa_next = &interface};

		for (unsigned bit = 1; bit <= 32; bit++) {
			uint32_t bits = own ^ 1U << (32 - bit);
			struct in6_addr other = ipv4(bits);

			assert_int_equal(reach_of(&other, &unnumbered),
			                 bit > size ? REACH_PRIVATE : model(bits));
		}
		assert_int_equal(reach_of_text("64:ff9b::cb00:7105", &interface), REACH_PRIVATE);
	}
}

static void a_lone_ipv6_address_brings_its_subnet_and_its_peer(void **state)
{
	struct sockaddr_in6 own = {.sin6_family = AF_INET6}, mask = own, peer = own;
	struct ifaddrs interface = {
		.ifa_flags = IFF_POINTOPOINT, .ifa_addr = (void *)&own, .ifa_netmask = (void *)&mask};

	(void)state;
	interface.ifa_dstaddr = (void *)&peer;
	inet_pton(AF_INET6, "2001:db8:1::1", &own.sin6_addr);
	inet_pton(AF_INET6, "2001:db8:2::1", &peer.sin6_addr);
	inet_pton(AF_INET6, "ffff:ffff:ffff:ffff:ffff:ffff:ffff:ffff", &mask.sin6_addr);
	assert_int_equal(reach_of_text("2001:db8:1::99", &interface), REACH_PRIVATE);
	assert_int_equal(reach_of_text("2001:db8:2::1", &interface), REACH_PRIVATE);
	assert_int_equal(reach_of_text("2001:db8:1:1::1", &interface), REACH_PUBLIC);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(both_ends_of_every_ipv4_block_agree_with_the_model),
		cmocka_unit_test(ipv4_inside_ipv6_is_judged_as_that_ipv4),
		cmocka_unit_test(every_ipv6_prefix_agrees_with_the_model),
		cmocka_unit_test(a_subnet_of_any_size_is_private_and_no_more),
		cmocka_unit_test(a_lone_ipv6_address_brings_its_subnet_and_its_peer),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
