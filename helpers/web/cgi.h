/* What httpd runs for /cgi-bin/api/... and for the page at /. */
#pragma once

/* The server tells the CGI the client's port here, since BusyBox may be built without REMOTE_PORT. */
#define PEER_PORT_VARIABLE "AIBOX_PEER_PORT"

int cgi_api(void);
int cgi_page(void);
