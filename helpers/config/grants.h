/* What a box is given of the user's APIs and MCP servers. Each reader fits field.read. */
#pragma once

#include "config/schema.h"

/* "METHOD /PATTERN", or the name of a set with an optional ":SCOPE". */
const char *read_api_rule(const struct field *field, const char *text);
/* Only the first of those two. */
const char *read_api_call(const struct field *field, const char *text);
const char *read_api_path(const struct field *field, const char *text);
/* A header's name, and optionally ": SCHEME". */
const char *read_token_header(const struct field *field, const char *text);
const char *read_header_name(const struct field *field, const char *text);
const char *read_variable_name(const struct field *field, const char *text);
/* The name of a key or a profile. */
const char *read_entry_name(const struct field *field, const char *text);
const char *read_tool_name(const struct field *field, const char *text);
/* One word of a command, as it is. */
const char *read_word(const struct field *field, const char *text);
