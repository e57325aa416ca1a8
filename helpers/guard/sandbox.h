#pragma once

#include "guard/store.h"

/* From here on: read the mounts and the guard's folder, write in one folder, and nothing else. */
void sandbox_enter(const struct settings *settings, const char *writable);
