/* Has the kernel hand us the calls that make, remove and rename folders (seccomp user notification). */
#pragma once

#include "guest-only/settings.h"

/* Applies to this process and all that descend from it. Returns the descriptor that their calls arrive on. */
int intercept_install(void);

/* Answers the calls until no such process is left. */
void intercept_serve(int listener, const struct settings *settings);
