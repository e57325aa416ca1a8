/* The parts of which a seccomp allow list is built. Failure is fatal. */
#pragma once

#include <seccomp.h>
#include <stddef.h>

#define SOCKET_TYPE_MASK 0xf
#define IS(argument, value) SCMP_CMP(argument, SCMP_CMP_EQ, value, 0)
#define MASKED(argument, mask, value) SCMP_CMP(argument, SCMP_CMP_MASKED_EQ, mask, value)
#define ALLOW_IF(filter, name, ...)                                                                          \
	calls_add_rule(filter, SCMP_ACT_ALLOW, name, (struct scmp_arg_cmp[]){__VA_ARGS__},                   \
	               sizeof((struct scmp_arg_cmp[]){__VA_ARGS__}) / sizeof(struct scmp_arg_cmp))

void calls_add_rule(scmp_filter_ctx filter, uint32_t action, const char *name,
                    const struct scmp_arg_cmp *conditions, size_t count);
/* The names are separated by spaces. */
void calls_allow(scmp_filter_ctx filter, const char *names);
/* Memory, time, threads, forks and open descriptors. No path, no new socket and no send(). */
void calls_allow_basics(scmp_filter_ctx filter);
/* Enforces the filter, and frees it. */
void calls_load(scmp_filter_ctx filter);
