/* Every byte here is the guest's. Nothing is sent on, and no key is fetched, until all is checked. */
#include "broker/request.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <sys/mman.h>

#include "broker/refusal.h"

#define BODY_SILENCE_MS 60000
#define FIRST_BODY_ROOM ((size_t)256 << 10)

static bool buffer(struct exchange *exchange, size_t bytes)
{
	return client_buffer(exchange->client, bytes) ||
	       refuse(exchange, 503, "this box's requests under way take more than the limit of 80 MiB");
}

bool request_read_head(struct exchange *exchange)
{
	long long deadline = now_ms() + HTTP_HEAD_SECONDS * 1000LL, left;
	struct http_reader *reader = &exchange->reader;
	size_t seen = 0, length;

	/*
	 * Not left to http_read_head, so that each byte counts against the memory limit as it arrives. It
	 * counts twice: once in the reader, and once in the head's copy.
	 */
	http_reader_start(reader, exchange->client->fd);
	while (!http_head_length(reader->data, reader->end, seen) && (left = deadline - now_ms()) > 0) {
		seen = reader->end;
		if (http_reader_fill(reader, (int)left) <= 0)
			break;
		if (!buffer(exchange, 2 * (reader->end - seen)))
			return false;
	}
	const struct http_error *error = http_read_head(reader, 0, &exchange->head_text, &length);

	if (!error)
		error = http_parse_request(exchange->head_text, length, &exchange->head);
	if (error)
		return error->status && refuse(exchange, error->status, "%s", error->reason);
	if (exchange->head.minor_version != 1)
		return refuse(exchange, 505, "the key broker needs HTTP/1.1");
	return settings_load(&exchange->settings, exchange->broker->settings_path) ||
	       refuse(exchange, 500, "the key broker cannot read its settings. On the host, restart the box");
}

static bool find_endpoint(struct exchange *exchange)
{
	struct settings *settings = &exchange->settings;
	const char *provider = exchange->provider;

	exchange->rest = route_take_provider(exchange->head.target, exchange->provider);
	if (!exchange->rest || !*settings_text(settings, provider, "upstream"))
		return refuse(exchange, 404,
		              "the path does not start with a provider's name. On the host, see: %s key list",
		              settings_text(settings, NULL, "command"));
	exchange->api = strcmp(settings_text(settings, provider, "api"), "anthropic") == 0 ? API_ANTHROPIC
	                                                                                   : API_OPENAI;
	exchange->endpoint = route_find(exchange->api, exchange->head.method, exchange->rest);
	if (!exchange->endpoint)
		return refuse(exchange, 403,
		              "the key broker passes on only the model API of %s, and this is not part of it",
		              provider);
	exchange->api = exchange->endpoint->api;
	return true;
}

/* The body is mapped, since malloc may keep freed memory and a body can be 64 MiB. */
static bool make_room(struct exchange *exchange, size_t length)
{
	size_t room = exchange->body_room ? exchange->body_room : FIRST_BODY_ROOM;

	while (room < length)
		room *= 2;
	if (room == exchange->body_room)
		return true;
	char *body = exchange->body
	                     ? mremap(exchange->body, exchange->body_room, room, MREMAP_MAYMOVE)
	                     : mmap(NULL, room, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	if (body == MAP_FAILED)
		return refuse(exchange, 503, "the host is out of memory");
	madvise(body, room, MADV_NOHUGEPAGE);
	exchange->body = body;
	exchange->body_room = room;
	return true;
}

static bool within_limit(const struct exchange *exchange, uint64_t length)
{
	return length <= MAX_BODY_BYTES ||
	       refuse(exchange, 413, "the request body is over the limit of 64 MiB");
}

bool request_read_body(struct exchange *exchange, bool may_be_compressed)
{
	static const char go_on[] = "HTTP/1.1 100 Continue\r\n\r\n";
	const struct http_head *head = &exchange->head;
	const char *coding = http_header(head, "Content-Encoding"), *piece;
	struct http_body framing;
	ssize_t count;

	if (coding && !may_be_compressed && strcasecmp(coding, "identity") != 0)
		return refuse(exchange, 415, "the key broker takes no compressed request body");
	if (!within_limit(exchange, head->content_length) || !buffer(exchange, sizeof(exchange->reader)))
		return false;
	if (http_header_has_token(head, "Expect", "100-continue"))
		write_all(exchange->client->fd, go_on, strlen(go_on));
	http_body_start(&framing, head->framing, head->content_length);
	while ((count = http_read_body(&exchange->reader, &framing, BODY_SILENCE_MS, &piece)) > 0) {
		size_t length = exchange->body_length + (size_t)count;

		if (!within_limit(exchange, length) || !buffer(exchange, (size_t)count) ||
		    !make_room(exchange, length))
			return false;
		memcpy(exchange->body + exchange->body_length, piece, (size_t)count);
		exchange->body_length = length;
	}
	return count == 0 || refuse(exchange, 400, "the request body is cut short or badly framed");
}

static bool judge_body(struct exchange *exchange)
{
	const struct body_facts *facts = &exchange->facts;

	exchange->facts =
		body_inspect(exchange->body, exchange->body_length, exchange->endpoint->output_limit);
	if (facts->refusal)
		return refuse(exchange, 400, "%s", facts->refusal);
	if (strcmp(settings_text(&exchange->settings, NULL, "network"), "open") == 0)
		return true;
	if (*facts->unknown_tool)
		return refuse(
			exchange, 403,
			"a tool of the kind '%s' might have the provider contact an address for this box, "
			"past its allow list. Turn that tool off, or run on the host: "
			"%s config set network open",
			facts->unknown_tool, settings_text(&exchange->settings, NULL, "command"));
	if (facts->outside_field)
		return refuse(
			exchange, 403,
			"%s would have the provider contact an address for this box, past its allow list. "
			"Fetch it from inside the box instead",
			facts->outside_field);
	return true;
}

static bool ask_for_usage(struct exchange *exchange)
{
	const struct body_facts *facts = &exchange->facts;

	if (!facts->streams || !exchange->endpoint->reports_on_request)
		return true;
	size_t added = strlen(facts->usage_request), tail = exchange->body_length - facts->options_end;

	exchange->body_length = facts->options_start + added + tail;
	if (!make_room(exchange, exchange->body_length))
		return false;
	memmove(exchange->body + facts->options_start + added, exchange->body + facts->options_end, tail);
	memcpy(exchange->body + facts->options_start, facts->usage_request, added);
	return true;
}

bool request_take_for_model(struct exchange *exchange)
{
	if (!find_endpoint(exchange))
		return false;
	return strcmp(exchange->endpoint->method, "GET") == 0 ||
	       (request_read_body(exchange, false) && judge_body(exchange) && ask_for_usage(exchange));
}

void request_free(struct exchange *exchange)
{
	if (exchange->body)
		munmap(exchange->body, exchange->body_room);
	settings_free(&exchange->settings);
	free(exchange->head_text);
}
