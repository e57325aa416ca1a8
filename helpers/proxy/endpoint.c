#include "proxy/endpoint.h"

#include <arpa/inet.h>
#include <stdio.h>
#include <string.h>

#include "common/number.h"
#include "common/util.h"

#define LABEL_LIMIT 63

struct in6_addr address_from_ipv4(const void *four_bytes)
{
	struct in6_addr address = {.s6_addr = {[10] = 0xff, [11] = 0xff}};

	memcpy(address.s6_addr + 12, four_bytes, 4);
	return address;
}

bool address_from_socket(struct in6_addr *address, const struct sockaddr *socket_address)
{
	int family = socket_address ? socket_address->sa_family : AF_UNSPEC;

	if (family == AF_INET)
		*address = address_from_ipv4(&((const struct sockaddr_in *)socket_address)->sin_addr);
	else if (family == AF_INET6)
		*address = ((const struct sockaddr_in6 *)socket_address)->sin6_addr;
	return family == AF_INET || family == AF_INET6;
}

bool address_within(const struct in6_addr *address, const struct in6_addr *network, unsigned bits)
{
	unsigned whole = bits / 8, rest = bits % 8;

	return memcmp(address->s6_addr, network->s6_addr, whole) == 0 &&
	       (rest == 0 || (address->s6_addr[whole] ^ network->s6_addr[whole]) >> (8 - rest) == 0);
}

void endpoint_set_address(struct endpoint *endpoint, const struct in6_addr *address)
{
	char text[INET6_ADDRSTRLEN];

	endpoint->numeric = true;
	endpoint->address = *address;
	if (IN6_IS_ADDR_V4MAPPED(address))
		inet_ntop(AF_INET, address->s6_addr + 12, endpoint->host, HOST_SIZE);
	else
		snprintf(endpoint->host, HOST_SIZE, "[%s]", inet_ntop(AF_INET6, address, text, sizeof(text)));
}

/* Every spelling that a resolver would take: short, decimal, octal and hexadecimal. */
static bool set_ipv4(struct endpoint *endpoint, const char *text)
{
	struct in_addr ipv4;

	if (!inet_aton(text, &ipv4))
		return false;
	struct in6_addr address = address_from_ipv4(&ipv4);

	endpoint_set_address(endpoint, &address);
	return true;
}

static bool set_ipv6(struct endpoint *endpoint, const char *text)
{
	struct in6_addr address;

	if (inet_pton(AF_INET6, text, &address) != 1)
		return false;
	endpoint_set_address(endpoint, &address);
	return true;
}

static bool has_good_labels(const char *name)
{
	for (;; name++) {
		size_t length = strcspn(name, ".");

		if (length == 0 || length > LABEL_LIMIT || *name == '-')
			return false;
		name += length;
		if (!*name)
			return true;
	}
}

static bool set_name(struct endpoint *endpoint, char *name)
{
	size_t length = strlen(name);

	if (length > 0 && name[length - 1] == '.')
		name[--length] = '\0';
	if (length >= HOST_SIZE || !made_of(name, SMALL_LETTERS DIGITS "-_.") || !has_good_labels(name))
		return false;
	const char *dot = strrchr(name, '.'), *last = dot ? dot + 1 : name;

	if (strcmp(last, "localhost") == 0)
		return set_ipv4(endpoint, "127.0.0.1");
	if (made_of(last, DIGITS) || (strncmp(last, "0x", 2) == 0 && made_of(last + 2, DIGITS "abcdef")) ||
	    strcmp(last, "0x") == 0)
		return set_ipv4(endpoint, name);
	memcpy(endpoint->host, name, length + 1);
	return true;
}

bool endpoint_parse(struct endpoint *endpoint, const char *text, size_t length)
{
	char copy[ENDPOINT_TEXT_SIZE] = "";

	*endpoint = (struct endpoint){0};
	if (length >= sizeof(copy) || memchr(text, '\0', length))
		return false;
	for (size_t at = 0; at < length; at++)
		copy[at] = (char)(text[at] >= 'A' && text[at] <= 'Z' ? text[at] - 'A' + 'a' : text[at]);
	char *bracket = *copy == '[' ? strchr(copy, ']') : NULL;
	char *colon = strchr(bracket ? bracket : copy, ':');

	if (colon) {
		*colon = '\0';
		endpoint->port = (uint16_t)number_or(colon + 1, UINT16_MAX, 0);
		if (!endpoint->port)
			return false;
	}
	if (!bracket)
		return set_name(endpoint, copy);
	*bracket = '\0';
	return !bracket[1] && set_ipv6(endpoint, copy + 1);
}

bool endpoint_equal(const struct endpoint *one, const struct endpoint *other)
{
	return one->port == other->port && strcmp(one->host, other->host) == 0;
}

bool name_is_under(const char *name, const char *domain)
{
	size_t length = strlen(name), suffix = strlen(domain);

	return length > suffix && name[length - suffix - 1] == '.' &&
	       strcmp(name + length - suffix, domain) == 0;
}
