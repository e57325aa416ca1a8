/* A host and port in one canonical spelling, so that what is matched is what is connected to. */
#pragma once

#include <netinet/in.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define HOST_SIZE 254
#define ENDPOINT_TEXT_SIZE (HOST_SIZE + sizeof(":65535"))

enum { HTTP_PORT = 80, HTTPS_PORT = 443 };

struct endpoint {
	char host[HOST_SIZE]; /* a lower-case name, a dotted quad, or IPv6 in brackets */
	bool numeric;
	struct in6_addr address; /* when numeric; IPv4 is stored as ::ffff:a.b.c.d */
	uint16_t port;           /* 0 where absent */
};

/* Read HOST or HOST:PORT from untrusted text. "localhost" and the names under it become 127.0.0.1. */
bool endpoint_parse(struct endpoint *endpoint, const char *text, size_t length);
void endpoint_set_address(struct endpoint *endpoint, const struct in6_addr *address);
bool endpoint_equal(const struct endpoint *one, const struct endpoint *other);
bool name_is_under(const char *name, const char *domain);

struct in6_addr address_from_ipv4(const void *four_bytes);
/* False for a family other than IPv4 and IPv6. */
bool address_from_socket(struct in6_addr *address, const struct sockaddr *socket_address);
/* Whether the first bits of the two, counted over all 128, are the same. */
bool address_within(const struct in6_addr *address, const struct in6_addr *network, unsigned bits);
