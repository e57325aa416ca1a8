/* Judges the JSON body of a model request: what it can cost, and where it sends the provider. */
#pragma once

#include "broker/json.h"
#include "broker/meter.h"

/* Tokens that the provider may add to a prompt by itself, such as instructions for tools. */
#define PROMPT_ALLOWANCE 4096
/* For input whose size the body does not show (files, images, stored turns): a whole context window. */
#define UNSEEN_INPUT_ALLOWANCE 1000000
/* The output tokens assumed for a request that sets no limit on them. */
#define DEFAULT_OUTPUT_LIMIT 128000

struct body_facts {
	/* Why the request cannot be counted, or NULL. The rest is valid only without one. */
	const char *refusal;
	/* The field that names an address for the provider to contact, or NULL. */
	const char *outside_field;
	/* A kind of tool that is not known to be harmless, in the guest's own spelling, or empty. */
	char unknown_tool[JSON_TEXT_SIZE];
	struct tokens most;
	bool streams;
	/* A Chat Completions stream reports usage once these bytes are replaced with usage_request. */
	size_t options_start, options_end;
	const char *usage_request;
};

/* `limit_field` is the one that the endpoint obeys as a limit on output, or NULL. */
struct body_facts body_inspect(const char *data, size_t length, const char *limit_field);
