#include "broker/upstream.h"

#include <stdlib.h>
#include <string.h>

#include "common/util.h"

#if !CURL_AT_LEAST_VERSION(7, 85, 0)
#error "aibox needs libcurl 7.85 or newer, as in Debian 12 and Ubuntu 24.04"
#endif

#define CONNECT_SECONDS 30L
/* A model may think for a long time before a reply that is not streamed. */
#define SILENCE_SECONDS 3600L
#define KEEP_WARM_SECONDS 900L
#define KEEPALIVE_SECONDS 30L

struct curl_slist *upstream_add_header(struct curl_slist *list, const char *name, const char *prefix,
                                       const char *value)
{
	char *line = xasprintf("%s: %s%s", name, prefix, value);

	list = curl_slist_append(list, line);
	if (!list)
		die("out of memory");
	free(line);
	return list;
}

static struct curl_slist *build_headers(const struct exchange *exchange, const char *key)
{
	const struct http_head *head = &exchange->head;
	const char *workspace = settings_text(&exchange->settings, exchange->provider, "workspace");
	struct curl_slist *list = exchange->api == API_ANTHROPIC
	                                  ? upstream_add_header(NULL, "X-Api-Key", "", key)
	                                  : upstream_add_header(NULL, "Authorization", "Bearer ", key);

	if (*workspace)
		list = upstream_add_header(list, "Anthropic-Workspace-Id", "", workspace);
	for (const struct http_header *header = head->headers; header < head->headers + head->header_count;
	     header++)
		if (route_passes_request_header(header->name))
			list = upstream_add_header(list, header->name, "", header->value);
	if (exchange->body)
		list = upstream_add_header(list, "Content-Type", "", "application/json");
	/* An empty value stops libcurl's "Expect: 100-continue", which costs a round trip. */
	return upstream_add_header(list, "Expect", "", "");
}

static const char *or_null(const char *text)
{
	return *text ? text : NULL;
}

/* Returns false if this libcurl lacks one of the options, for then it would trust its own defaults. */
static bool set_path_and_trust(CURL *curl, const struct settings *settings, const char *provider)
{
	const char *certificates = settings_text(settings, NULL, "ca-certificates");
	const char *folder = or_null(settings_text(settings, NULL, "ca-folder"));
	struct curl_blob blob = {(void *)certificates, strlen(certificates), CURL_BLOB_COPY};
	struct curl_blob *extra = *certificates ? &blob : NULL;

	return !(curl_easy_setopt(curl, CURLOPT_PROTOCOLS_STR, "https,http") ||
	         curl_easy_setopt(curl, CURLOPT_PROXY, settings_text(settings, provider, "proxy")) ||
	         curl_easy_setopt(curl, CURLOPT_NOPROXY, settings_text(settings, NULL, "no-proxy")) ||
	         curl_easy_setopt(curl, CURLOPT_SUPPRESS_CONNECT_HEADERS, 1L) ||
	         curl_easy_setopt(curl, CURLOPT_CAINFO, NULL) ||
	         curl_easy_setopt(curl, CURLOPT_CAPATH, folder) ||
	         curl_easy_setopt(curl, CURLOPT_CAINFO_BLOB, extra) ||
	         curl_easy_setopt(curl, CURLOPT_PROXY_CAINFO, NULL) ||
	         curl_easy_setopt(curl, CURLOPT_PROXY_CAPATH, folder) ||
	         curl_easy_setopt(curl, CURLOPT_PROXY_CAINFO_BLOB, extra));
}

static void set_connection(CURL *curl)
{
	curl_easy_setopt(curl, CURLOPT_NOSIGNAL, 1L);
	/* A handle carries one request at a time, so HTTP/2 would only add code that faces the network. */
	curl_easy_setopt(curl, CURLOPT_HTTP_VERSION, (long)CURL_HTTP_VERSION_1_1);
	/* Ask for no compression. libcurl still decodes a compressed reply, so it can be counted. */
	curl_easy_setopt(curl, CURLOPT_ACCEPT_ENCODING, "identity");
	curl_easy_setopt(curl, CURLOPT_CONNECTTIMEOUT, CONNECT_SECONDS);
	curl_easy_setopt(curl, CURLOPT_LOW_SPEED_LIMIT, 1L);
	curl_easy_setopt(curl, CURLOPT_LOW_SPEED_TIME, SILENCE_SECONDS);
	curl_easy_setopt(curl, CURLOPT_MAXCONNECTS, 1L);
	curl_easy_setopt(curl, CURLOPT_MAXAGE_CONN, KEEP_WARM_SECONDS);
	curl_easy_setopt(curl, CURLOPT_TCP_KEEPALIVE, 1L);
	curl_easy_setopt(curl, CURLOPT_TCP_KEEPIDLE, KEEPALIVE_SECONDS);
	curl_easy_setopt(curl, CURLOPT_TCP_KEEPINTVL, KEEPALIVE_SECONDS);
}

bool upstream_prepare(CURL *curl, const struct settings *settings, const char *provider)
{
	set_connection(curl);
	return set_path_and_trust(curl, settings, provider);
}

CURLcode upstream_call(const struct exchange *exchange, struct relay *relay)
{
	char *url = xasprintf("%s%s", settings_text(&exchange->settings, exchange->provider, "upstream"),
	                      exchange->rest);
	struct curl_slist *headers = build_headers(exchange, relay->key);
	CURL *curl = relay->curl;

	curl_easy_setopt(curl, CURLOPT_URL, url);
	curl_easy_setopt(curl, CURLOPT_HTTPHEADER, headers);
	if (exchange->body) {
		curl_easy_setopt(curl, CURLOPT_POSTFIELDSIZE_LARGE, (curl_off_t)exchange->body_length);
		curl_easy_setopt(curl, CURLOPT_POSTFIELDS, exchange->body);
	}
	CURLcode result = upstream_prepare(curl, &exchange->settings, exchange->provider)
	                          ? relay_run(relay)
	                          : CURLE_NOT_BUILT_IN;

	curl_slist_free_all(headers);
	free(url);
	return result;
}
