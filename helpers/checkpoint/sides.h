#pragma once

#include "checkpoint/plan.h"

/*
 * Makes the folders "a" and "b" here, and links into them each changed file as the two sides have it,
 * so that a diff of the two reads nothing else.
 */
void sides_link(struct plan *plan);
