/*
 * A box's rules for one API, as lib/api/rules.sh writes them. Each line is
 *
 *   METHOD PATTERN allow|approve EXPIRY LABEL
 *
 * where EXPIRY is a Unix time or 0. For GraphQL, METHOD is "graphql" and PATTERN "query" or "mutation".
 */
#pragma once

#include <stdbool.h>
#include <time.h>

#define API_LABEL_SIZE 200

struct api_grant {
	/* From the least to the most. Where several rules match, the most counts. */
	enum { GRANT_NONE, GRANT_WITH_APPROVAL, GRANT_AT_ONCE } level;
	char label[API_LABEL_SIZE];
};

struct api_grant api_rules_judge(const char *rules, const char *method, const char *path, bool keeps_slashes,
                                 time_t now);
/* Whether a server might take the spelled path for one of these, which have spaces between them. */
bool api_path_resembles(const char *path, const char *endpoints);
