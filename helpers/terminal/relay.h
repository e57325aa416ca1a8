/* Runs a command with the user's terminal behind the pumps. This process reads no guest's byte. */
#pragma once

#include <stdbool.h>

#include "terminal/offer.h"

/*
 * Returns the command's status as a shell would give it. Without with_keys, stdin is left alone.
 * `asker` is as in question.h, or NULL.
 */
int relay_run(char **command, bool with_keys, struct offer *offer, char **asker);
