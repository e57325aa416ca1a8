/* Telling a GraphQL query from a mutation, which a path cannot. */
#pragma once

#include <stddef.h>

/* "query" or "mutation". NULL unless the request is one JSON object that spells its document out. */
const char *graphql_kind(const char *content_type, const char *body, size_t length);
