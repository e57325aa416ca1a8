/* The web login's own answers. Each is the last on its connection. */
#pragma once

#include "guest-web-login/access.h"

void send_text(int client, int status, const char *text);
/* After a login, the browser goes on to the path. The problem may be "". */
void send_login_page(int client, const char *service, const struct secrets *secrets, const char *path,
                     const char *problem);
void send_welcome(int client, const struct secrets *secrets, const char *path);
