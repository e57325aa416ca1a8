#include "guest-web-login/pages.h"

#include "common/util.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define COOKIE_SECONDS (30 * 24 * 3600)

static void send_response(int client, int status, const char *headers, const char *body)
{
	char *response = xasprintf("HTTP/1.1 %d aibox\r\n%sContent-Length: %zu\r\n"
	                           "Cache-Control: no-store\r\nConnection: close\r\n\r\n%s",
	                           status, headers, strlen(body), body);

	write_all(client, response, strlen(response));
	free(response);
}

void send_text(int client, int status, const char *text)
{
	char *body = xasprintf("aibox: %s\n", text);

	send_response(client, status, "Content-Type: text/plain; charset=utf-8\r\n", body);
	free(body);
}

static char *html_escaped(const char *text)
{
	char *result = xcalloc(strlen(text) + 1, sizeof("&#00;")), *out = result;

	for (; *text; text++) {
		if (strchr("&<>\"'", *text))
			out += sprintf(out, "&#%d;", *text);
		else
			*out++ = *text;
	}
	return result;
}

/* No WWW-Authenticate: a browser would remember a Basic password, and send it for any other site. */
void send_login_page(int client, const char *service, const struct secrets *secrets, const char *path,
                     const char *problem)
{
	char *action = html_escaped(access_local_path(path)), *command = html_escaped(secrets->command);
	char *page = xasprintf(
		"<!doctype html><html lang=en><meta charset=utf-8><title>%s</title>\n"
		"<meta name=viewport content='width=device-width'>\n"
		"<style>:root{color-scheme:light dark;font:16px/1.5 system-ui}"
		"form{max-width:30rem;margin:20vh auto;padding:0 1rem}"
		"input,button{font:inherit;padding:.4rem .7rem}[role=alert]{color:#d33}</style>\n"
		"<form method=post action='" LOGIN_PREFIX "%s'><h1>%s</h1>\n"
		"<p>To see the password, run this on the host:<br><code>%s service password %s</code></p>\n"
		"<input type=password name=password aria-label=Password placeholder=Password "
		"autofocus required>\n"
		"<button>Open</button><p role=alert>%s</p></form>\n",
		service, action, service, command, service, problem);

	send_response(
		client, 401,
		"Content-Type: text/html; charset=utf-8\r\nContent-Security-Policy: default-src 'none'; "
		"style-src 'unsafe-inline'; form-action 'self'; frame-ancestors 'none'\r\n",
		page);
	free(page);
	free(command);
	free(action);
}

void send_welcome(int client, const struct secrets *secrets, const char *path)
{
	char *headers =
		xasprintf("Location: %s\r\nSet-Cookie: %s; Path=/; Max-Age=%d; HttpOnly; SameSite=Lax\r\n",
	                  access_local_path(path), secrets->cookie, COOKIE_SECONDS);

	send_response(client, 303, headers, "");
	free(headers);
}
