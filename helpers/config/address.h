/* Allow rules and URLs. Each reader fits field.read. */
#pragma once

#include "config/schema.h"

/* One of host, *.domain, 1.2.3.4 and [v6], each with or without :port, or preset:NAME. */
const char *read_rule(const struct field *field, const char *text);
const char *read_private_rule(const struct field *field, const char *text);

const char *read_upstream(const struct field *field, const char *text);
/* The same, but a slash at the end stays, since the address is used as it is. */
const char *read_endpoint(const struct field *field, const char *text);
const char *read_mirror(const struct field *field, const char *text);
const char *read_proxy(const struct field *field, const char *text);
const char *read_remote(const struct field *field, const char *text);

/* The URL with stars for its password. */
const char *hide_password(const char *url);
