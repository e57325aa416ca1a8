/* Numbers, sizes, durations and booleans as people type them. Each reader fits field.read. */
#pragma once

#include "config/schema.h"

const char *read_boolean(const struct field *field, const char *text);
const char *read_integer(const struct field *field, const char *text);
const char *read_version(const struct field *field, const char *text);
const char *read_cpus(const struct field *field, const char *text);
/* A count such as 5M or 5,000,000, or "none". */
const char *read_cap(const struct field *field, const char *text);
/* In bytes. Units are binary however they are spelled. */
const char *read_size(const struct field *field, const char *text);
/* The same, rounded up to whole MiB. */
const char *read_machine_size(const struct field *field, const char *text);
/* In seconds. */
const char *read_duration(const struct field *field, const char *text);
/* "off", or a duration in one unit: the largest of d, h, m and s that is exact. */
const char *read_time_limit(const struct field *field, const char *text);

/* The shortest exact spelling, such as 4G or 1536M. */
const char *size_text(long long bytes);
