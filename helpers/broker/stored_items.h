/* Finds the items in the input of a Responses request that only point to what the provider has stored. */
#pragma once

#include "broker/json.h"

struct item_survey {
	bool has_reference;
	/* What the open item has shown so far. */
	struct item {
		bool has_id, has_kind, has_content, says_reference;
	} item;
};

/* Takes each token of the body, starting from a zeroed survey. */
void stored_items_visit(struct item_survey *survey, const struct json_scanner *json, enum json_token token);
