/* Judges the tools that a request defines, wherever in its body they are. */
#pragma once

#include "broker/json.h"

struct tool_survey {
	/* The first kind of tool that might make the provider use the network, or empty. */
	char unknown_kind[JSON_TEXT_SIZE];
	/* Whether a tool adds input that the body does not show. */
	bool adds_input;
	/* By depth: whether the tool that is open there has said what it is. */
	bool has_kind[JSON_MAX_DEPTH + 1];
};

/* Takes each token of the body, starting from a zeroed survey. */
void tools_visit(struct tool_survey *survey, const struct json_scanner *json, enum json_token token);
