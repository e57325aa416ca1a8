/*
 * What the guest may learn from the IDE. Each function builds a new value from the members that it
 * knows, so nothing else can pass, and returns NULL for a file outside the share or an unknown shape.
 */
#pragma once

#include "common/rpc.h"
#include "ide/share.h"

/* The parameters of selection_changed and at_mentioned. */
json_t *content_selection(const struct share *share, const json_t *params);
json_t *content_no_selection(void);
json_t *content_mention(const struct share *share, const json_t *params);

/* Results of tools. With a file, only its diagnostics pass, under the URI that the guest gave for it. */
json_t *content_text(const char *text);
json_t *content_verdict(const json_t *result);
json_t *content_diagnostics(const struct share *share, const json_t *result, const char *file,
                            const char *uri);
