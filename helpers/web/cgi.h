/* What httpd runs for /cgi-bin/api/... and for the page at /. */
#pragma once

int cgi_api(void);
int cgi_page(void);
