/* What the bridge tells the user, on stderr, which is the tunnel's log. */
#pragma once

#include "common/util.h"

#define NOTICE_LINES_A_MINUTE 100

/* Call it before confining and forking: all processes share one allowance. Until then, nothing is written. */
void notice_open(void);
/* One line of plain ASCII, whatever the arguments hold. A repeat of this process's last line is left out. */
void notice(const char *format, ...) PRINTF_LIKE(1, 2);
