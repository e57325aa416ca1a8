/* Which of the guest's requests go to a provider, and which headers travel in each direction. */
#pragma once

#include <stdbool.h>

#define PROVIDER_SIZE 41

enum api { API_ANTHROPIC, API_OPENAI, API_HTTP };

struct endpoint {
	const char *method, *path;
	/* The field that this endpoint obeys as a limit on output; NULL where no tokens are billed. */
	const char *output_limit;
	enum api api;
	/* A stream has a report of its tokens only if the request asks for one. */
	bool reports_on_request;
};

bool route_is_provider_name(const char *name);
/* Splits "/PROVIDER/REST", and returns "/REST" or NULL. */
const char *route_take_provider(const char *target, char provider[static PROVIDER_SIZE]);
/* NULL unless all of `rest`, with its query, is plainly a model API's and so can be passed on as it is. */
const struct endpoint *route_find(enum api api, const char *method, const char *rest);

bool route_passes_request_header(const char *name);
bool route_passes_reply_header(const char *name);
