#include "broker/relay.h"

#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "broker/mask.h"
#include "common/http.h"
#include "common/text.h"
#include "common/util.h"

bool relay_client_left(int client)
{
	/* Not POLLRDHUP: a client that has only stopped sending still wants its reply. */
	return poll(&(struct pollfd){.fd = client}, 1, 0) > 0;
}

static void send_bytes(struct relay *relay, const char *data, size_t length)
{
	if (!relay->client_left && !write_all(relay->client, data, length))
		relay->client_left = true;
}

static bool is_wanted(const struct relay *relay)
{
	return !relay->client_left || relay->must_count;
}

static void print_model_headers(FILE *out, struct relay *relay)
{
	for (struct curl_header *header = NULL;
	     (header = curl_easy_nextheader(relay->curl, CURLH_HEADER, -1, header));)
		if (route_passes_reply_header(header->name) && !strpbrk(header->value, "\r\n"))
			fprintf(out, "%s: %s\r\n", header->name, header->value);
}

static void send_head(struct relay *relay)
{
	struct text head;

	text_start(&head);
	fprintf(head.stream, "HTTP/1.1 %ld %s\r\n", relay->status, relay->status < 400 ? "OK" : "Error");
	(relay->print_headers ? relay->print_headers : print_model_headers)(head.stream, relay);
	fprintf(head.stream, "%sConnection: close\r\n\r\n",
	        relay->unchunked ? "" : "Transfer-Encoding: chunked\r\n");
	text_finish(&head);
	mask_key(head.data, head.length, relay->key);
	send_bytes(relay, head.data, head.length);
	relay->began = true;
	free(head.data);
}

static size_t on_header(char *line, size_t size, size_t length, void *context)
{
	struct relay *relay = context;
	long status = 0;

	(void)size;
	curl_easy_getinfo(relay->curl, CURLINFO_RESPONSE_CODE, &status);
	if (relay->status || status < 200 || length == 0 || (*line != '\r' && *line != '\n'))
		return length;
	relay->status = status;
	/* Following a redirect would send the key elsewhere. Only a brokered API's is passed on. */
	if (status / 100 == 3 && !relay->print_headers)
		return 0;
	send_head(relay);
	return length;
}

/* Sends one chunk in one write, so that a streamed event crosses the link in one packet. */
static void send_pending(struct relay *relay, size_t length)
{
	char chunk[sizeof(relay->pending) + 16];

	if (length == 0)
		return;
	if (relay->unchunked) {
		send_bytes(relay, relay->pending, length);
	} else {
		char *end = mempcpy(chunk + snprintf(chunk, sizeof(chunk), "%zx\r\n", length), relay->pending,
		                    length);

		*end++ = '\r';
		*end++ = '\n';
		send_bytes(relay, chunk, (size_t)(end - chunk));
	}
	relay->pending_length -= length;
	memmove(relay->pending, relay->pending + length, relay->pending_length);
}

static size_t on_content(char *data, size_t size, size_t length, void *context)
{
	struct relay *relay = context;

	(void)size;
	if (!relay->began)
		return 0;
	for (size_t done = 0, count; done < length; done += count) {
		count = MIN(length - done, sizeof(relay->pending) - relay->pending_length);
		memcpy(relay->pending + relay->pending_length, data + done, count);
		relay->pending_length += count;
		send_pending(relay, mask_key(relay->pending, relay->pending_length, relay->key));
	}
	if (!relay->print_headers)
		meter_feed(&relay->meter, data, length);
	return is_wanted(relay) ? length : 0;
}

/* Called about once a second while the provider is silent. */
static int on_progress(void *context, curl_off_t to_get, curl_off_t got, curl_off_t to_send, curl_off_t sent)
{
	struct relay *relay = context;

	(void)to_get, (void)got, (void)to_send, (void)sent;
	relay->client_left |= relay_client_left(relay->client);
	return !is_wanted(relay);
}

CURLcode relay_run(struct relay *relay)
{
	curl_easy_setopt(relay->curl, CURLOPT_HEADERFUNCTION, on_header);
	curl_easy_setopt(relay->curl, CURLOPT_HEADERDATA, relay);
	curl_easy_setopt(relay->curl, CURLOPT_WRITEFUNCTION, on_content);
	curl_easy_setopt(relay->curl, CURLOPT_WRITEDATA, relay);
	curl_easy_setopt(relay->curl, CURLOPT_XFERINFOFUNCTION, on_progress);
	curl_easy_setopt(relay->curl, CURLOPT_XFERINFODATA, relay);
	curl_easy_setopt(relay->curl, CURLOPT_NOPROGRESS, 0L);
	return curl_easy_perform(relay->curl);
}

void relay_end(struct relay *relay)
{
	send_pending(relay, relay->pending_length);
	if (!relay->unchunked)
		send_bytes(relay, HTTP_LAST_CHUNK, strlen(HTTP_LAST_CHUNK));
}
