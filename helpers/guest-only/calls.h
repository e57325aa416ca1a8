/* What becomes of a call that makes, removes or renames a folder. Safe to use from several threads. */
#pragma once

#include <linux/seccomp.h>

#include "guest-only/settings.h"

/* The call is none of our business, and the kernel is to carry it out. */
#define CALL_PASSES (-1)

/* Returns CALL_PASSES, or the call's result: 0 or an errno. */
int calls_handle(const struct settings *settings, const struct seccomp_notif *request);
