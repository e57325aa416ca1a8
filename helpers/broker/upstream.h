/* The request to the provider. It is built anew, and its address comes from the settings alone. */
#pragma once

#include "broker/exchange.h"
#include "broker/relay.h"

CURLcode upstream_call(const struct exchange *exchange, struct relay *relay);
