/* CONNECT: a stream of bytes that the proxy does not read, but for the TLS server name. */
#pragma once

#include "common/http.h"
#include "proxy/connection.h"

/* Ask the company proxy for the target, and leave what follows its answer unread. */
struct verdict tunnel_ask_company_proxy(struct connection *connection, const struct verdict *allowed);
/* Tell the guest that it is connected, and carry the stream. Returns a refusal, or *allowed. */
struct verdict tunnel_carry(struct connection *connection, struct http_reader *guest,
                            const struct verdict *allowed);
/* What the guest may know of a company proxy's refusal, whose own words could hold the password. */
struct verdict company_proxy_refusal(int status);
