/* The broker's own answers, in the provider's error form, so that a harness shows them to the user. */
#pragma once

#include "broker/exchange.h"
#include "common/util.h"

/* Always returns false, so a check can end with "|| refuse(...)". Harnesses retry only after a 5xx. */
bool refuse(const struct exchange *exchange, int status, const char *format, ...) PRINTF_LIKE(3, 4);
void refusal_send(int fd, enum api api, int status, const char *message);
