#include "broker/graphql.h"

#include <ctype.h>
#include <fnmatch.h>
#include <jansson.h>
#include <string.h>

#include "common/util.h"

/* jansson's tree can be many times the size of its text. */
#define BODY_LIMIT ((size_t)1 << 20)

/*
 * Servers disagree on where a comment or a string ends, so a parser of ours could be led to miss a mutation.
 * But no server runs one without this keyword, which has no other spelling. So the word counts wherever it
 * is.
 */
static bool names_mutation(const char *document)
{
	static const char keyword[] = "mutation";

	for (const char *at = document; (at = strcasestr(at, keyword)); at++) {
		unsigned char after = (unsigned char)at[strlen(keyword)];

		if ((at == document || !isalpha((unsigned char)at[-1])) && !isalnum(after) && after != '_')
			return true;
	}
	return false;
}

const char *graphql_kind(const char *content_type, const char *body, size_t length)
{
	static const char *const types[] = {"application/json", "application/json;charset=utf-8",
	                                    "application/json; charset=utf-8", NULL};

	if (!content_type || !matches_any(content_type, types, FNM_CASEFOLD) || length == 0 ||
	    length > BODY_LIMIT)
		return NULL;
	json_t *request = json_loadb(body, length, JSON_REJECT_DUPLICATES, NULL), *ignored;
	const char *document, *kind = NULL;

	/* Any other member is refused, since it could name a document that the server has stored. */
	if (request && json_unpack(request, "{s:s, s?o, s?o !}", "query", &document, "variables", &ignored,
	                           "operationName", &ignored) == 0)
		kind = names_mutation(document) ? "mutation" : "query";
	json_decref(request);
	return kind;
}
