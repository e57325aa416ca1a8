/* Keeps the key out of a reply, since some gateways quote it in their errors. */
#pragma once

#include <stddef.h>

/* A shorter key is not masked: it is a dummy for a local server, and would match ordinary words. */
#define MASK_SHORTEST_KEY 12

/*
 * Overwrites the key with asterisks, and returns how many bytes can go out now. The rest may be the
 * start of the key, and has to come again in front of the next piece. It is shorter than the key,
 * and empty after a line's end, so no streamed event waits.
 */
size_t mask_key(char *data, size_t length, const char *key);
