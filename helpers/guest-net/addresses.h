/* The made-up addresses that stand in for host names (main.c), all in host byte order. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#define STAND_IN_NETWORK 0xc6120000U /* 198.18.0.0/15, which is reserved for benchmarks */
#define STAND_IN_MASK 0xfffe0000U
#define RESOLVER_ADDRESS (STAND_IN_NETWORK + 1)
#define FIRST_STAND_IN (STAND_IN_NETWORK + 256)
#define DNS_PORT 53
#define PROXY_PORT 3128

static inline bool is_stand_in(uint32_t address)
{
	return (address & STAND_IN_MASK) == STAND_IN_NETWORK;
}
