/* One plain HTTP request and its response. Neither peer is trusted. */
#pragma once

#include "proxy/connection.h"
#include "proxy/request.h"

enum exchange_end {
	EXCHANGE_PERSISTS,   /* the guest may send another request */
	EXCHANGE_CLOSES,     /* the guest has an answer, or part of one, or has gone */
	EXCHANGE_UNANSWERED, /* the server closed without a word; *failure is set */
	EXCHANGE_FAILED,     /* the guest still needs an answer; *failure is set */
};

/* The server stays attached only if it can take another request. */
enum exchange_end exchange(struct connection *connection, struct http_reader *guest,
                           const struct request *request, struct verdict *failure);
