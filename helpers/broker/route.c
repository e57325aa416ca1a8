/*
 * Everything here is an allow list. A key also opens the account's files, batches, fine-tuning and stored
 * replies, and a gateway might take any unknown header or parameter for a credential.
 */
#include "broker/route.h"

#include <fnmatch.h>
#include <string.h>

#include "common/util.h"

#define NAME_START SMALL_LETTERS DIGITS
#define WORD LETTERS DIGITS "_.:-"
#define MAX_REST 512

static const struct endpoint endpoints[] = {
	{"POST", "/messages", "max_tokens", API_ANTHROPIC, false},
	{"POST", "/messages/count_tokens", NULL, API_ANTHROPIC, false},
	{"GET", "/models", NULL, API_ANTHROPIC, false},
	{"GET", "/models/[A-Za-z0-9]*", NULL, API_ANTHROPIC, false},
	/* max_completion_tokens is not trusted as the limit: some providers of this API ignore it. */
	{"POST", "/chat/completions", "max_tokens", API_OPENAI, true},
	{"POST", "/responses", "max_output_tokens", API_OPENAI, false},
	{"POST", "/responses/compact", "", API_OPENAI, false},
	{"GET", "/models", NULL, API_OPENAI, false},
	{"GET", "/models/[A-Za-z0-9]*", NULL, API_OPENAI, false},
};

/* DeepSeek also speaks Anthropic's API, below this path, and searches the web only there. */
static const struct endpoint second_api = {"POST", "/anthropic/v1/messages", "max_tokens", API_ANTHROPIC,
                                           false};

bool route_is_provider_name(const char *name)
{
	return strspn(name, NAME_START) > 0 && !name[strspn(name, NAME_START "_-")] &&
	       strlen(name) < PROVIDER_SIZE;
}

const char *route_take_provider(const char *target, char provider[static PROVIDER_SIZE])
{
	const char *rest = *target == '/' ? strchr(++target, '/') : NULL;

	if (!rest || rest - target >= PROVIDER_SIZE)
		return NULL;
	*(char *)mempcpy(provider, target, (size_t)(rest - target)) = '\0';
	return route_is_provider_name(provider) ? rest : NULL;
}

static bool is_plain_query(char *query)
{
	static const char *const names[] = {"beta",      "api-version", "client_version", "limit", "after_id",
	                                    "before_id", NULL};

	while (query) {
		char *value = strsep(&query, "&");
		const char *name = strsep(&value, "=");

		if (!value || value[strspn(value, WORD)] || !matches_any(name, names, 0))
			return false;
	}
	return true;
}

const struct endpoint *route_find(enum api api, const char *method, const char *rest)
{
	char copy[MAX_REST], *query = copy;

	if (strlen(rest) >= sizeof(copy))
		return NULL;
	memcpy(copy, rest, strlen(rest) + 1);
	const char *path = strsep(&query, "?");

	if (path[strspn(path, WORD "/")] || !is_plain_query(query))
		return NULL;
	if (api == API_OPENAI && strcmp(method, second_api.method) == 0 && strcmp(path, second_api.path) == 0)
		return &second_api;
	/* An upstream address may already end in /v1, so the path is matched with or without it. */
	if (strncmp(path, "/v1/", 4) == 0)
		path += 3;
	for (const struct endpoint *known = endpoints; known < endpoints + COUNT_OF(endpoints); known++)
		if (known->api == api && strcmp(known->method, method) == 0 &&
		    fnmatch(known->path, path, FNM_PATHNAME) == 0)
			return known;
	return NULL;
}

bool route_passes_request_header(const char *name)
{
	static const char *const names[] = {"accept",
	                                    "user-agent",
	                                    "x-app",
	                                    "anthropic-version",
	                                    "anthropic-beta",
	                                    "openai-beta",
	                                    "x-openai-internal-codex-responses-lite",
	                                    NULL};

	return matches_any(name, names, FNM_CASEFOLD);
}

bool route_passes_reply_header(const char *name)
{
	static const char *const names[] = {"content-type",          "retry-after",   "retry-after-ms",
	                                    "x-should-retry",        "request-id",    "x-request-id",
	                                    "anthropic-ratelimit-*", "x-ratelimit-*", NULL};

	return matches_any(name, names, FNM_CASEFOLD);
}
