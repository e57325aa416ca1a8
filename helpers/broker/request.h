/* Reading the guest's request. A function that returns false has answered the guest, if it is still there. */
#pragma once

#include "broker/exchange.h"

/* It also loads the settings, so that each request meets the newest. */
bool request_read_head(struct exchange *exchange);
bool request_read_body(struct exchange *exchange, bool may_be_compressed);
/* After the head: reads the rest, and judges it all as a request to a model. */
bool request_take_for_model(struct exchange *exchange);
void request_free(struct exchange *exchange);
