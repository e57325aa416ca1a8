#include "guest-web-login/access.h"

#include "common/util.h"

#include <resolv.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

static char *basic_authorization(const char *user, const char *password)
{
	char *pair = xasprintf("%s:%s", user, password);
	size_t room = (strlen(pair) + 2) / 3 * 4 + 1;
	char *result = xcalloc(strlen("Basic ") + room, 1);

	b64_ntop((const unsigned char *)pair, strlen(pair), stpcpy(result, "Basic "), room);
	free(pair);
	return result;
}

bool secrets_parse(char *text, const char *user, struct secrets *secrets)
{
	secrets->password = strsep(&text, "\n");
	secrets->cookie = strsep(&text, "\n");
	secrets->command = strsep(&text, "\n");
	if (!text || strlen(secrets->password) < SECRET_LEAST_LENGTH)
		return false;
	if (strlen(strchrnul(secrets->cookie, '=')) <= SECRET_LEAST_LENGTH)
		return false;
	secrets->authorization = basic_authorization(user, secrets->password);
	return true;
}

static bool header_is(const struct http_head *request, const char *name, const char *value)
{
	const char *actual = http_header(request, name);

	return actual && strcmp(actual, value) == 0;
}

/* Cookies ignore ports, so a browser also sends ours with requests from other pages on 127.0.0.1. */
static bool is_from_another_page(const struct http_head *request)
{
	const char *origin = http_header(request, "Origin"), *host = http_header(request, "Host");

	if (origin) {
		const char *authority = after_prefix(origin, "http://");

		if (!authority)
			authority = after_prefix(origin, "https://");
		if (!authority || !host || strcasecmp(authority, host) != 0)
			return true;
	}
	if (!header_is(request, "Sec-Fetch-Site", "same-site") &&
	    !header_is(request, "Sec-Fetch-Site", "cross-site"))
		return false;
	bool follows_a_link =
		strcmp(request->method, "GET") == 0 && header_is(request, "Sec-Fetch-Dest", "document");

	return !follows_a_link;
}

static bool has_cookie(const struct http_head *request, const char *cookie)
{
	for (const char *rest = http_header(request, "Cookie"); rest && *rest;) {
		size_t length = strcspn(rest, ";");

		if (is_secret(rest, length, cookie))
			return true;
		rest += length + strspn(rest + length, "; ");
	}
	return false;
}

enum access access_decide(const struct http_head *request, const struct secrets *secrets)
{
	const char *authorization = http_header(request, "Authorization");
	const char *ticket = after_prefix(request->target, TICKET_PREFIX);

	if (is_from_another_page(request))
		return ACCESS_FOREIGN;
	if (after_prefix(request->target, LOGIN_PREFIX))
		return ACCESS_LOGIN;
	if (ticket && strspn(ticket, "0123456789abcdef") == TICKET_LENGTH)
		return ACCESS_TICKET;
	if (has_cookie(request, secrets->cookie) ||
	    (authorization && is_secret(authorization, strlen(authorization), secrets->authorization)))
		return ACCESS_GRANTED;
	return ACCESS_ANONYMOUS;
}

bool access_form_is_right(const char *form, const struct secrets *secrets)
{
	const char *value = after_prefix(form, "password=");

	if (!value)
		return false;
	/* A pasted password may have spaces around it. */
	value += strspn(value, "+");
	size_t length = strlen(value);

	while (length > 0 && value[length - 1] == '+')
		length--;
	return is_secret(value, length, secrets->password);
}

const char *access_local_path(const char *path)
{
	if (path[0] != '/' || path[1] == '/' || path[1] == '\\')
		return "/";
	for (const char *rest = path; *rest; rest++)
		if ((unsigned char)*rest <= ' ')
			return "/";
	return path;
}
