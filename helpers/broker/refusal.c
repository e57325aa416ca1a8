#include "broker/refusal.h"

#include <ctype.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define MESSAGE_SIZE 512

static const char *error_type(int status)
{
	switch (status) {
	case 403:
		return "permission_error";
	case 413:
		return "request_too_large";
	case 429:
		return "rate_limit_error";
	default:
		return status >= 500 ? "api_error" : "invalid_request_error";
	}
}

static char *error_body(enum api api, int status, const char *text)
{
	/* gh shows the member "message", and npm "error". */
	if (api == API_HTTP)
		return xasprintf("{\"message\":\"%s\",\"error\":\"%s\"}\n", text, text);
	if (api == API_ANTHROPIC)
		return xasprintf("{\"type\":\"error\",\"error\":{\"type\":\"%s\",\"message\":\"%s\"}}\n",
		                 error_type(status), text);
	return xasprintf("{\"error\":{\"type\":\"%s\",\"message\":\"%s\",\"param\":null,\"code\":null}}\n",
	                 error_type(status), text);
}

void refusal_send(int fd, enum api api, int status, const char *message)
{
	char text[MESSAGE_SIZE];

	/* A message may quote a guest's tool name. What JSON would have to escape becomes '?'. */
	snprintf(text, sizeof(text), "aibox: %s", message);
	for (char *at = text; *at; at++)
		if (!isprint((unsigned char)*at) || *at == '"' || *at == '\\')
			*at = '?';
	char *body = error_body(api, status, text);
	char *reply =
		xasprintf("HTTP/1.1 %d Refused\r\nContent-Type: application/json\r\nContent-Length: %zu\r\n"
	                  "X-Should-Retry: %s\r\nConnection: close\r\n\r\n%s",
	                  status, strlen(body), status == 502 || status == 503 ? "true" : "false", body);

	write_all(fd, reply, strlen(reply));
	free(reply);
	free(body);
}

bool refuse(const struct exchange *exchange, int status, const char *format, ...)
{
	char message[MESSAGE_SIZE];
	va_list arguments;

	va_start(arguments, format);
	vsnprintf(message, sizeof(message), format, arguments);
	va_end(arguments);
	if (exchange->record)
		call_log(exchange->record, status == 502 ? "failed" : "refused", message);
	refusal_send(exchange->client->fd, exchange->api, status, message);
	return false;
}
