/* What httpd runs for /cgi-bin/api/... and for the page at /. */
#pragma once

/* httpd passes its environment on. Its own REMOTE_PORT is an option of the build. */
#define PEER_PORT_VARIABLE "AIBOX_PEER_PORT"

int cgi_api(void);
int cgi_page(void);
