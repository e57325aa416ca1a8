/* The first packet of git's own protocol (gitprotocol-pack(5)), which is all that the gate parses. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

#define REQUEST_LIMIT 1024
#define REQUEST_PREFIX 4

struct request {
	bool push;
	bool version_2;
	/* Percent-encoded, since git decodes a URL before it sends the path. */
	char repository[3 * REQUEST_LIMIT + 1];
};

/* The length of what follows the prefix, or 0 if it is no length that a request may have. */
size_t request_length(const char prefix[REQUEST_PREFIX]);
bool request_parse(const char *data, size_t length, struct request *request);
/* Checks a request that another, less trusted process parsed: the name must still be plain. */
bool request_repository_is_plain(const struct request *request);
