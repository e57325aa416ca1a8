/* The settings in force: the defaults, the global file, for a workspace its project's, then a box's. */
#pragma once

#include "config/layer.h"

/* Either file may be NULL. */
struct node *settings_load(const struct source *global, const struct source *box);

/* A file's share, read past the file's other faults. Faults only if that value itself is unclear. */
const char *settings_share(const struct source *source, const char *inherited);
