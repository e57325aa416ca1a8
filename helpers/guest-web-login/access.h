/*
 * Who may use a web UI. The web login distrusts whoever connects: another user of the host, the LAN, and any
 * page that is open in the owner's browser. Nothing here does I/O.
 */
#pragma once

#include "common/http.h"

#define LOGIN_PREFIX "/.aibox/login"
#define TICKET_PREFIX "/.aibox/ticket/"
#define TICKET_LENGTH 32
#define SECRET_LEAST_LENGTH 16

/* The strings point into the text that was parsed, except authorization, which the caller frees. */
struct secrets {
	const char *password;
	const char *cookie;  /* NAME=VALUE */
	const char *command; /* how to call aibox for this box, for advice */
	char *authorization; /* the HTTP Basic form of the password */
};

/* The text holds the first three fields, a line each. */
bool secrets_parse(char *text, const char *user, struct secrets *secrets);

enum access { ACCESS_GRANTED, ACCESS_FOREIGN, ACCESS_ANONYMOUS, ACCESS_LOGIN, ACCESS_TICKET };

enum access access_decide(const struct http_head *request, const struct secrets *secrets);

/* Whether a submitted login form holds the password. */
bool access_form_is_right(const char *form, const struct secrets *secrets);

/* Where to go after a login: the path, or "/" if a browser could take it for another site. */
const char *access_local_path(const char *path);
