/* Findings, for the shell and as JSON. Both have the urgent ones first, and the user's own last. */
#pragma once

#include "guard/findings.h"

#define SEEN_BY_SCAN "seen/scan"
#define SEEN_BY_WATCHER "live/report"

/* Copies each finding's first-seen time from the newer of those two reports, if it is there. */
void report_recall_times(struct findings *findings);
/*
 * The fields are: the format, the seconds between scans (0 with inotify), the number of findings that are not
 * the user's own, and of urgent ones; then for each: id, since, "URGENT AUTHOR", change, kind, reason, path,
 * the path made visible, and the mode and object before and after. lib/guard/scan.sh reads them.
 */
void report_fields(struct text *text, const struct findings *findings, long long scan_seconds);
void report_json(FILE *out, const struct findings *findings, long long since, bool with_own);
