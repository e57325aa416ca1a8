#pragma once

#include "checkpoint/plan.h"

/*
 * Carries out a plan on the share, whose state plan->from has saved. rsync has put the new files
 * in staging, a folder at the share's root, so each arrives whole, by a rename. Nothing is
 * replaced or deleted unless it equals the saved copy. False if a step failed.
 */
bool plan_apply(struct plan *plan, const char *share, const char *staging);
