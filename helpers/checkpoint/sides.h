#pragma once

#include "checkpoint/plan.h"

/*
 * Makes the folders "a" and "b" here, and links into them each changed file as the two sides have it,
 * so that a diff of the two reads nothing else.
 */
void sides_link(struct plan *plan);
/* The same, as "git-a" and "git-b", for all git folders, which git must find whole. plan_pair is enough. */
void sides_link_git(struct plan *plan);
