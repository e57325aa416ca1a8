/*
 * Whether the box or the host made a finding, by the journal. Doubt counts against the box. What matters is
 * the time since a scan last found the path unchanged, and the file seen/clean keeps that for each finding.
 */
#pragma once

#include "guard/findings.h"

/* From the guard's folder. */
#define AUTHORS_JOURNAL "../journal"

/* Sets each finding's author. Call it after the files were read, since a guest's record comes first. */
void authors_find(struct findings *findings);
/* After a scan that began at this mark of the journal: all but these findings was unchanged then. */
void authors_remember(const struct findings *findings, long long mark);
