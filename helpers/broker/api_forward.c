#include "broker/api_forward.h"

#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>

#include "broker/names.h"
#include "broker/pool.h"
#include "broker/upstream.h"
#include "common/util.h"

/*
 * An allow list, since a server could take any other header for a method, a path, a host or a login.
 * Range is not on it, since a guest could read a quoted token in pieces too short to be masked.
 */
bool api_passes_header(const struct api_call *call, const char *name)
{
	char *own = xstrdup(api_setting(call, "headers"));
	bool passes = matches_any(name,
	                          NAMES("accept", "accept-language", "cache-control", "content-md5",
	                                "content-range", "content-type", "idempotency-key", "if-match",
	                                "if-modified-since", "if-none-match", "if-unmodified-since",
	                                "last-event-id", "prefer", "user-agent"),
	                          FNM_CASEFOLD);

	for (char *rest = own; rest && !passes;)
		passes = strcasecmp(strsep(&rest, " "), name) == 0;
	free(own);
	return passes;
}

/* Of a repeated header only the first, which is the one that was judged. */
static struct curl_slist *add_guest_headers(struct curl_slist *list, const struct api_call *call)
{
	const struct http_head *head = &call->exchange->head;

	for (const struct http_header *header = head->headers; header < head->headers + head->header_count;
	     header++)
		if (api_passes_header(call, header->name) && http_header(head, header->name) == header->value)
			list = upstream_add_header(list, header->name, "", header->value);
	return list;
}

void api_print_request(FILE *out, const struct api_call *call)
{
	const struct exchange *exchange = call->exchange;
	struct curl_slist *headers = add_guest_headers(NULL, call);

	fprintf(out, "%s %s\n", exchange->head.method, call->url);
	for (const struct curl_slist *header = headers; header; header = header->next)
		fprintf(out, "%s\n", header->data);
	curl_slist_free_all(headers);
	if (exchange->body_length == 0)
		return;
	fputc('\n', out);
	fwrite(exchange->body, 1, exchange->body_length, out);
}

/*
 * GitHub's link to the next page names the repository by its number, which no rule would match. So a link
 * below the profile's "page-alias" gets the request's own path, which means the same.
 */
static void print_links(FILE *out, const struct api_call *call, const char *links)
{
	const char *origin = api_setting(call, "origin");
	char *opening =
		xasprintf("<%s%s%s", origin, api_setting(call, "base"), api_setting(call, "page-alias"));

	for (const char *found; (found = strstr(links, opening)); links = found + strcspn(found, "?>"))
		fprintf(out, "%.*s<%s%s", (int)(found - links), links, origin, call->whole_path);
	fputs(links, out);
	free(opening);
}

static const char *reply_header(CURL *curl, const char *name)
{
	struct curl_header *header;

	return curl_easy_header(curl, name, 0, CURLH_HEADER, -1, &header) == CURLHE_OK ? header->value : NULL;
}

/* A cookie could stand in for the token. The others describe a connection or a coding that ends here. */
static bool stays_behind(const char *name)
{
	return among(name, NAMES("set-cookie", "set-cookie2", "authorization", "alt-svc", "connection",
	                         "keep-alive", "proxy-authenticate", "proxy-connection", "trailer",
	                         "transfer-encoding", "upgrade", "content-encoding", "content-length"));
}

static void record(struct api_call *call, long status)
{
	char *detail =
		status ? xasprintf("%s: status %ld", call->grant.label, status) : xstrdup(call->grant.label);

	call_log(&call->record, call->is_approved ? "approved" : "allowed", detail);
	free(detail);
}

static void print_headers(FILE *out, struct relay *relay)
{
	struct api_call *call = relay->context;
	const char *length = reply_header(relay->curl, "Content-Length");

	record(call, relay->status);
	for (struct curl_header *header = NULL;
	     (header = curl_easy_nextheader(relay->curl, CURLH_HEADER, -1, header));) {
		if (stays_behind(header->name) || strpbrk(header->value, "\r\n"))
			continue;
		fprintf(out, "%s: ", header->name);
		if (strcasecmp(header->name, "Link") == 0 && *api_setting(call, "page-alias"))
			print_links(out, call, header->value);
		else
			fputs(header->value, out);
		fputs("\r\n", out);
	}
	/* Masking keeps the length, but libcurl's decoding does not. */
	bool keeps_length = made_of(length, DIGITS) && !reply_header(relay->curl, "Content-Encoding") &&
	                    !reply_header(relay->curl, "Transfer-Encoding");

	if (keeps_length)
		fprintf(out, "Content-Length: %s\r\n", length);
	relay->unchunked = keeps_length || relay->status == 204 || relay->status == 304 ||
	                   strcmp(call->exchange->head.method, "HEAD") == 0;
}

static struct curl_slist *build_headers(const struct api_call *call, const char *token)
{
	struct curl_slist *list =
		upstream_add_header(NULL, api_setting(call, "header"), api_setting(call, "scheme"), token);

	/* An empty value keeps libcurl from adding its own. */
	if (!http_header(&call->exchange->head, "Content-Type"))
		list = upstream_add_header(list, "Content-Type", "", "");
	return upstream_add_header(add_guest_headers(list, call), "Expect", "", "");
}

static void set_request(CURL *curl, const struct api_call *call)
{
	const struct exchange *exchange = call->exchange;
	const char *method = exchange->head.method;

	curl_easy_setopt(curl, CURLOPT_URL, call->url);
	curl_easy_setopt(curl, CURLOPT_PATH_AS_IS, 1L);
	/* libcurl repeats a request if a warm connection is dead, and one approval is for one call. */
	curl_easy_setopt(curl, CURLOPT_FRESH_CONNECT, (long)call->is_approved);
	if (strcmp(method, "HEAD") == 0) {
		curl_easy_setopt(curl, CURLOPT_NOBODY, 1L);
		return;
	}
	/* Any coding that libcurl can undo, so the token is still found. A range counts plain bytes. */
	if (!http_header(&exchange->head, "Range"))
		curl_easy_setopt(curl, CURLOPT_ACCEPT_ENCODING, "");
	if (strcmp(method, "GET") == 0)
		return;
	curl_easy_setopt(curl, CURLOPT_CUSTOMREQUEST, method);
	curl_easy_setopt(curl, CURLOPT_POSTFIELDSIZE_LARGE, (curl_off_t)exchange->body_length);
	curl_easy_setopt(curl, CURLOPT_POSTFIELDS, exchange->body ? exchange->body : "");
}

void api_forward(struct api_call *call)
{
	struct exchange *exchange = call->exchange;
	struct key key;
	CURL *curl;

	snprintf(exchange->provider, sizeof(exchange->provider), "%s", api_setting(call, "key"));
	if (!exchange_fetch_key(exchange, &key) ||
	    !(curl = exchange_await_handle(exchange, now_ms() + QUEUE_MS)))
		return;
	if (!api_call_is_still_allowed(call)) {
		pool_return(curl);
		return;
	}
	struct relay relay = {.curl = curl,
	                      .client = exchange->client->fd,
	                      .key = key.text,
	                      .print_headers = print_headers,
	                      .context = call};
	struct curl_slist *headers = build_headers(call, key.text);
	bool is_ready = upstream_prepare(curl, &exchange->settings, call->scope);

	set_request(curl, call);
	curl_easy_setopt(curl, CURLOPT_HTTPHEADER, headers);
	record(call, 0);
	exchange_finish(exchange, &relay, is_ready ? relay_run(&relay) : CURLE_NOT_BUILT_IN);
	pool_return(curl);
	curl_slist_free_all(headers);
}
