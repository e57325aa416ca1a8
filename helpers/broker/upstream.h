/* The request to the provider. It is built anew, and its address comes from the settings alone. */
#pragma once

#include "broker/exchange.h"
#include "broker/relay.h"

CURLcode upstream_call(const struct exchange *exchange, struct relay *relay);

/* Its steps, for other kinds of request. The first sets the time limits, the company proxy and the trust. */
bool upstream_prepare(CURL *curl, const struct settings *settings, const char *provider);
struct curl_slist *upstream_add_header(struct curl_slist *list, const char *name, const char *prefix,
                                       const char *value);
