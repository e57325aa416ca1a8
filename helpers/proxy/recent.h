/*
 * The latest refusals and failures, which the guest can ask for. Over HTTPS most programs show no more
 * than a broken connection, so this is where an agent learns the reason.
 */
#pragma once

#include "proxy/connection.h"

#define RECENT_PATH "/refused"

void recent_add(const struct connection *connection, const struct verdict *verdict);
/* One line for each, the newest last. The caller frees it. */
char *recent_text(void);
