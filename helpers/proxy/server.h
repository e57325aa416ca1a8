/* The confined process that faces the guest. */
#pragma once

#include <stdint.h>

/*
 * What the keeper sends. With a descriptor: listen on it for this port of the host, where port 0 is
 * the proxy itself. Without one: stop listening for the port, or with port 0, read the policy again.
 */
struct order {
	uint16_t port;
};

/* Runs until the keeper closes its end. */
_Noreturn void server_run(int keeper, const char *policy_path, const char *log_path,
                          const char *inbox_folder);
