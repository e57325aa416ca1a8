/* The session's private folder, with httpd's settings and its document root. */
#pragma once

#include "web/session.h"

#define SITE_DOCUMENTS "site"
#define SITE_SETTINGS "httpd.conf"

/* Makes it under the runtime folder and enters it. Removes what killed consoles left there. */
void site_create(struct session *session, const char *runtime);
void site_remove(const char *folder);
