/* What the shell reads. Names come from a guest, so they leave only inside JSON strings. */
#pragma once

#include "checkpoint/plan.h"

/* The size of the files that have one of these flags, or with 0 of all files. It stops at LLONG_MAX. */
long long report_bytes(const struct manifest *manifest, unsigned flags);

void report_summary(FILE *out, const struct manifest *manifest);
void report_plan(FILE *out, struct plan *plan);
/* The paths that either side lists but did not save, deleted ones first. plan_pair is enough. */
void report_uncovered(FILE *out, const struct plan *plan);
void report_for_rsync(FILE *out, const char *path);

/* A byte that is not part of valid UTF-8 becomes the four characters \xNN. */
void report_string(FILE *out, const char *text);
