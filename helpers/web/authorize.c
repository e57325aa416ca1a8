#include "web/request.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "common/number.h"
#include "common/util.h"

#define BEARER "Bearer "

struct refusal refuse(int status, const char *format, ...)
{
	struct refusal refusal = {.status = status};
	va_list arguments;

	va_start(arguments, format);
	vsnprintf(refusal.message, sizeof(refusal.message), format, arguments);
	va_end(arguments);
	return refusal;
}

static bool equals(const char *text, const char *expected)
{
	return text && strcmp(text, expected) == 0;
}

static bool is_own_address(const char *text, const char *scheme, const struct session *session)
{
	char own[sizeof("http://127.0.0.1:4294967295")];

	snprintf(own, sizeof(own), "%s127.0.0.1:%u", scheme, session->port);
	return equals(text, own);
}

static bool bears(const char *authorization, const char *secret)
{
	return authorization && strncasecmp(authorization, BEARER, strlen(BEARER)) == 0 &&
	       is_secret(authorization + strlen(BEARER), strlen(authorization) - strlen(BEARER), secret);
}

/* Against DNS rebinding: any other Host could be a name that an attacker points at 127.0.0.1. */
static struct refusal check_host(const struct request *request, const struct session *session)
{
	if (!is_own_address(request->host, "", session))
		return refuse(403, "the console answers only at http://127.0.0.1:%u/", session->port);
	return (struct refusal){0};
}

/* httpd decodes the path before it appends the query, so a '?' may be part of the path. */
static bool asks_for_root(const struct request *request)
{
	size_t query_length = request->query ? strlen(request->query) : 0;

	return request->target && strcspn(request->target, "?") == 1 &&
	       strlen(request->target) <= strlen("/?") + query_length;
}

struct refusal request_admit_page(const struct request *request, const struct session *session)
{
	if (!equals(request->method, "GET") && !equals(request->method, "HEAD"))
		return refuse(405, "the page takes only GET");
	/* httpd runs the index for any path that ends in a slash. */
	if (!asks_for_root(request))
		return refuse(404, "there is no such page");
	if (request->fetch_destination && !equals(request->fetch_destination, "document"))
		return refuse(403, "the console opens only in a tab of its own");
	return check_host(request, session);
}

/* "same-site" is not enough: it covers other ports of 127.0.0.1, where guests serve pages. */
static bool is_from_another_page(const struct request *request, const struct session *session)
{
	return (request->origin && !is_own_address(request->origin, "http://", session)) ||
	       (request->fetch_site && !equals(request->fetch_site, "same-origin"));
}

static struct refusal check_length(const struct request *request, size_t *length)
{
	const char *text = request->content_length ? request->content_length : "0";

	if (request->transfer_encoding)
		return refuse(411, "send the body with a Content-Length");
	if (!made_of(text, DIGITS))
		return refuse(400, "the Content-Length is not a number");
	long long value = number_parse(text, BODY_LIMIT);

	if (value < 0)
		return refuse(413, "the body is over the limit of 64 KiB");
	*length = (size_t)value;
	return (struct refusal){0};
}

struct refusal request_admit(const struct request *request, const struct session *session,
                             const struct route **route, size_t *body_length)
{
	struct refusal refusal = check_host(request, session);
	const struct route *found = routes;

	if (refusal.status)
		return refusal;
	if (is_from_another_page(request, session))
		return refuse(403, "only the console's own page may call it");
	while (found->path && !equals(request->path, found->path))
		found++;
	if (!bears(request->authorization, found->kind == ROUTE_LOGIN ? session->code : session->token))
		return refuse(401, "the token is missing or wrong; use the address that 'aibox web' printed");
	if (!found->path)
		return refuse(404, "there is no such route");
	if (!equals(request->method, found->method))
		return refuse(405, "%s takes only %s", found->path, found->method);
	*route = found;
	return check_length(request, body_length);
}
