/*
 * Judging a request, with no I/O. Anyone on this computer can send one, and so can any page in the
 * user's browser, a guest's included.
 */
#pragma once

#include <jansson.h>

#include "web/routes.h"
#include "web/session.h"

#define BODY_LIMIT ((size_t)64 * 1024)
#define VALUE_LIMIT ((size_t)4000)
#define LIST_LIMIT ((size_t)32)
/* Enough for any route, even if each of its words is a full list. */
#define CALL_WORD_LIMIT (2 * LIST_LIMIT * ROUTE_WORD_LIMIT + 1)

/* As httpd passes them; NULL when absent. */
struct request {
	const char *method, *target, *path, *query;
	const char *host, *origin, *fetch_site, *fetch_destination, *authorization, *accept;
	const char *content_length, *transfer_encoding;
};

/* Status 0 lets the request go on. */
struct refusal {
	int status;
	char message[160];
};

/* What to run. The words, which follow "aibox", the secret and the prompt point into the fields. */
struct call {
	json_t *fields;
	const char *box;
	const char *words[CALL_WORD_LIMIT];
	const char *secret, *prompt;
};

struct refusal request_admit_page(const struct request *request, const struct session *session);
/* Checks all but the fields, before any of the body is read. */
struct refusal request_admit(const struct request *request, const struct session *session,
                             const struct route **route, size_t *body_length);

/* Takes the fields from the query of a GET or the body of a POST. The caller releases call->fields. */
struct refusal call_parse(struct call *call, const struct route *route, const char *query, const char *body,
                          size_t body_length);

struct refusal refuse(int status, const char *format, ...) __attribute__((format(printf, 2, 3)));
