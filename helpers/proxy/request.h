/* What a guest's request asks for, and the heads that are sent on, rebuilt from parsed fields. */
#pragma once

#include "common/http.h"
#include "proxy/company_proxy.h"

struct request {
	struct http_head head;
	struct endpoint target;
	const char *path;    /* with the query; NULL for CONNECT */
	const char *upgrade; /* the protocol to switch to, or NULL */
	bool has_body;
	bool persistent; /* whether another request may follow, to us and to the server */
};

/* Parse in place, and return NULL on success. */
const struct http_error *request_parse(struct request *request, char *text, size_t length);

/* The caller frees these. */
char *request_head_for_server(const struct request *request, const struct company_proxy *route);
/* The framing is that of the body as the guest will get it. */
char *response_head_for_guest(const struct http_head *response, enum http_framing framing, bool persistent);
