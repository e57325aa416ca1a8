/* Commands that outlive their request. Each has a numbered folder, which runner.h describes. */
#pragma once

#include "web/request.h"

/* These reply to the request. */
void jobs_start(const struct session *session, const struct route *route, const struct call *call);
void jobs_list(void);
void jobs_show(const char *id);
void jobs_cancel(const char *id);
void jobs_dismiss(const char *id);

void jobs_cancel_all(void);
/* For the console's terminal, at its end: the failures and warnings that nobody has dismissed. */
void jobs_print_unseen(void);
