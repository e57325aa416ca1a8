/*
 * A call to a brokered API, which is any HTTP API that is no model's. The guest ends TLS itself and sends
 * plain HTTP, in which the Host header names the API. /NAME/PATH does too, as for a model.
 *
 * In the settings, "apis" has the names with spaces between, and api:NAME.* each one's profile and rules.
 */
#pragma once

#include "broker/api_rules.h"
#include "broker/exchange.h"

struct api_call {
	struct exchange *exchange;
	char name[PROVIDER_SIZE], scope[PROVIDER_SIZE + sizeof("api:")]; /* the second is for settings_text */
	const char *target; /* with the query, from the top of the host or from below the API's base */
	bool from_top;
	char *whole_path, *url; /* spelled */
	const char *path;       /* the part of whole_path that is below the base */
	const char *graphql;    /* "query", "mutation" or NULL */
	struct api_grant grant;
	bool is_approved;
	struct logged_call record;
};

/* After the head and the settings are read. False, with nothing done, if the request names no such API. */
bool api_call_serve(struct exchange *exchange);
/*
 * Judges it again by the newest settings, and refuses it if need be. A guest can take days over a body, and a
 * rule that was removed meanwhile must not let it through.
 */
bool api_call_is_still_allowed(struct api_call *call);
const char *api_setting(const struct api_call *call, const char *name);
