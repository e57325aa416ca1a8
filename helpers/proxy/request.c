#include "proxy/request.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>

#include "common/text.h"

#define SCHEME "http://"
#define SWITCHING_PROTOCOLS 101

static const struct http_error bad_host = {400, "Not a valid host name or address, and port"};
static const struct http_error bad_target = {400, "This is aibox's proxy: send CONNECT, or an http:// URL"};
static const struct http_error connect_body = {400, "CONNECT takes no body"};
static const struct http_error no_trace = {405, "TRACE is not passed on"};

static const struct http_error *parse_connect(struct request *request)
{
	const char *target = request->head.target;

	if (!endpoint_parse(&request->target, target, strlen(target)) || !request->target.port)
		return &bad_host;
	return request->has_body ? &connect_body : NULL;
}

static const struct http_error *parse_url(struct request *request)
{
	const struct http_head *head = &request->head;

	if (strncasecmp(head->target, SCHEME, strlen(SCHEME)) != 0)
		return &bad_target;
	const char *authority = head->target + strlen(SCHEME);

	request->path = authority + strcspn(authority, "/?");
	if (!endpoint_parse(&request->target, authority, (size_t)(request->path - authority)))
		return &bad_host;
	if (!request->target.port)
		request->target.port = HTTP_PORT;
	if (!request->has_body && http_header_has_token(head, "Connection", "upgrade"))
		request->upgrade = http_header(head, "Upgrade");
	/* No reuse after a body: a server that ignored it would read it as an unchecked request. */
	request->persistent = head->minor_version == 1 && !request->has_body && !request->upgrade &&
	                      !http_header_has_token(head, "Connection", "close") &&
	                      !http_header_has_token(head, "Proxy-Connection", "close");
	/* TRACE echoes the request, which could show the guest the company proxy's password. */
	return strcasecmp(head->method, "TRACE") == 0 ? &no_trace : NULL;
}

const struct http_error *request_parse(struct request *request, char *text, size_t length)
{
	const struct http_error *error = http_parse_request(text, length, &request->head);

	if (error)
		return error;
	request->path = request->upgrade = NULL;
	request->persistent = false;
	request->has_body = request->head.framing == HTTP_CHUNKED || request->head.content_length > 0;
	return strcasecmp(request->head.method, "CONNECT") == 0 ? parse_connect(request) : parse_url(request);
}

static void print_headers(FILE *out, const struct http_head *head, enum http_framing framing)
{
	for (size_t index = 0; index < head->header_count; index++) {
		const struct http_header *header = &head->headers[index];

		if (!http_is_hop_by_hop(head, header->name) && strcasecmp(header->name, "Host") != 0 &&
		    strcasecmp(header->name, "Content-Length") != 0)
			fprintf(out, "%s: %s\r\n", header->name, header->value);
	}
	if (framing == HTTP_LENGTH)
		fprintf(out, "Content-Length: %" PRIu64 "\r\n", head->content_length);
	if (framing == HTTP_CHUNKED)
		fputs("Transfer-Encoding: chunked\r\n", out);
}

static void print_ending(FILE *out, const char *upgrade, bool persistent)
{
	if (upgrade)
		fprintf(out, "Connection: Upgrade\r\nUpgrade: %s\r\n\r\n", upgrade);
	else
		fprintf(out, "Connection: %s\r\n\r\n", persistent ? "keep-alive" : "close");
}

char *request_head_for_server(const struct request *request, const struct company_proxy *route)
{
	const struct endpoint *target = &request->target;
	char authority[ENDPOINT_TEXT_SIZE];
	struct text text;

	text_start(&text);
	FILE *out = text.stream;

	if (target->port == HTTP_PORT)
		snprintf(authority, sizeof(authority), "%s", target->host);
	else
		snprintf(authority, sizeof(authority), "%s:%u", target->host, target->port);
	fprintf(out, "%s ", request->head.method);
	if (route->kind != COMPANY_PROXY_NONE)
		fprintf(out, SCHEME "%s", authority);
	fprintf(out, "%s%s HTTP/1.1\r\nHost: %s\r\n%s", *request->path == '/' ? "" : "/", request->path,
	        authority, route->authorization);
	print_headers(out, &request->head, request->head.framing);
	print_ending(out, request->upgrade, request->persistent && route->kind == COMPANY_PROXY_NONE);
	text_finish(&text);
	return text.data;
}

char *response_head_for_guest(const struct http_head *response, enum http_framing framing, bool persistent)
{
	bool switching = response->status == SWITCHING_PROTOCOLS;
	struct text text;

	text_start(&text);
	FILE *out = text.stream;

	fprintf(out, "HTTP/1.1 %d %s\r\n", response->status, response->reason);
	print_headers(out, response, framing);
	print_ending(out, switching ? http_header(response, "Upgrade") : NULL, persistent);
	text_finish(&text);
	return text.data;
}
