/*
 * Web frameworks let a parameter such as "_method" turn a POST into a DELETE, which would pass a rule by.
 * These return NULL if the text cannot do that, or else the reason to refuse it. Headers need no such
 * check, since only those of a list are sent on.
 */
#pragma once

#include <stddef.h>

/* It also refuses a parameter that would bring another's login in the place of the user's. */
const char *overrides_in_query(const char *query);
/* The body of a POST. The type may be NULL. */
const char *overrides_in_body(const char *content_type, const char *body, size_t length);
