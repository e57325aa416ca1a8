#include "broker/api_rules.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "common/api_path.h"
#include "common/number.h"
#include "common/percent.h"
#include "common/util.h"

static bool covers(const char *rule_method, const char *pattern, const char *method, const char *path,
                   bool keeps_slashes)
{
	if (strcmp(rule_method, strcmp(method, "HEAD") == 0 ? "GET" : method) != 0)
		return false;
	return *path == '/' ? *pattern == '/' && api_path_matches(pattern, path, keeps_slashes)
	                    : strcmp(pattern, path) == 0;
}

struct api_grant api_rules_judge(const char *rules, const char *method, const char *path, bool keeps_slashes,
                                 time_t now)
{
	struct api_grant grant = {.level = GRANT_NONE};
	char *copy = xstrdup(rules);

	for (char *rest = copy; rest && grant.level != GRANT_AT_ONCE;) {
		char *label = strsep(&rest, "\n");
		const char *rule_method = strsep(&label, " "), *pattern = strsep(&label, " ");
		const char *kind = strsep(&label, " ");
		long long expiry = number_parse(strsep(&label, " "), LLONG_MAX);

		if (!label || (expiry != 0 && expiry <= now) ||
		    !covers(rule_method, pattern, method, path, keeps_slashes))
			continue;
		grant.level = strcmp(kind, "allow") == 0 ? GRANT_AT_ONCE : GRANT_WITH_APPROVAL;
		snprintf(grant.label, sizeof(grant.label), "%s", label);
	}
	free(copy);
	return grant;
}

/* Servers answer at "/graphql/", "/GraphQL" and "/graphql.json" too. */
bool api_path_resembles(const char *path, const char *endpoints)
{
	char *decoded = xstrdup(path);
	bool resembles = false;

	percent_decode(decoded);
	for (const char *at = endpoints; *at && !resembles; at += strspn(at, " ")) {
		size_t length = strcspn(at, " ");

		resembles = strncasecmp(decoded, at, length) == 0 && strchr("/.;?# +", decoded[length]);
		at += length;
	}
	free(decoded);
	return resembles;
}
