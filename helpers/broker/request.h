/* Reading and judging the guest's request. */
#pragma once

#include "broker/exchange.h"

/* True when the request is whole and may go to its provider. Otherwise the guest has been told why not. */
bool request_take(struct exchange *exchange);
void request_free(struct exchange *exchange);
