#include "common/http.h"

#include <string.h>
#include <strings.h>

#include "common/number.h"
#include "common/util.h"

/* A longer Content-Length, even one padded with zeros, could overflow in the next server's parser. */
#define LENGTH_DIGIT_LIMIT 18

static const struct http_error bad_line = {400, "Lines must end in CRLF and hold no control bytes"};
static const struct http_error bad_first_line = {400, "Malformed first line"};
static const struct http_error bad_version = {505, "Only HTTP/1.0 and HTTP/1.1 are supported"};
static const struct http_error bad_header = {400, "Malformed header"};
static const struct http_error many_headers = {431, "More than the limit of 200 headers"};
static const struct http_error repeated_host = {400, "Repeated Host header"};
static const struct http_error bad_length = {400, "Bad, repeated or conflicting body length"};
static const struct http_error bad_coding = {501, "The only supported transfer coding is chunked"};

size_t http_head_length(const char *data, size_t length, size_t seen)
{
	for (size_t at = seen; at < length; at++) {
		if (data[at] != '\n')
			continue;
		if (at < 2 || data[at - 1] != '\r' || data[at - 2] == '\n')
			return at + 1;
	}
	return 0;
}

static bool is_token(const char *text)
{
	return made_of(text, LETTERS DIGITS "!#$%&'*+-.^_`|~");
}

/* Cut the next line off *text, or return NULL if it is not a clean one. */
static char *take_line(char **text, const char *end)
{
	char *line = *text;

	for (char *at = line; at < end; at++) {
		unsigned char byte = (unsigned char)*at;

		if (byte == '\r' && at + 1 < end && at[1] == '\n') {
			*at = '\0';
			*text = at + 2;
			return line;
		}
		if ((byte < ' ' && byte != '\t') || byte == 0x7f)
			break;
	}
	return NULL;
}

static char *trim(char *text)
{
	text += strspn(text, " \t");
	size_t length = strlen(text);

	while (length > 0 && (text[length - 1] == ' ' || text[length - 1] == '\t'))
		text[--length] = '\0';
	return text;
}

static const struct http_error *parse_version(const char *text, struct http_head *head)
{
	if (strcmp(text, "HTTP/1.1") != 0 && strcmp(text, "HTTP/1.0") != 0)
		return strncmp(text, "HTTP/", 5) == 0 ? &bad_version : &bad_first_line;
	head->minor_version = text[7] - '0';
	return NULL;
}

static const struct http_error *parse_request_line(char *line, struct http_head *head)
{
	head->method = strsep(&line, " ");
	head->target = strsep(&line, " ");
	if (!line || !is_token(head->method) || !*head->target || strchr(head->target, '\t'))
		return &bad_first_line;
	return parse_version(line, head);
}

static const struct http_error *parse_status_line(char *line, struct http_head *head)
{
	const char *version = strsep(&line, " ");
	const char *code = strsep(&line, " ");

	head->status = (int)number_parse(code, 999);
	if (head->status < 100 || strlen(code) != 3)
		return &bad_first_line;
	head->reason = line ? line : "";
	return parse_version(version, head);
}

static const struct http_error *note_framing(const struct http_header *header, struct http_head *head)
{
	if (strcasecmp(header->name, "Content-Length") == 0) {
		long long length = number_parse(header->value, LLONG_MAX);

		if (head->framing != HTTP_UNFRAMED || length < 0 ||
		    strlen(header->value) > LENGTH_DIGIT_LIMIT)
			return &bad_length;
		head->framing = HTTP_LENGTH;
		head->content_length = (uint64_t)length;
	} else if (strcasecmp(header->name, "Transfer-Encoding") == 0) {
		if (head->framing != HTTP_UNFRAMED || head->minor_version == 0)
			return &bad_length;
		if (strcasecmp(header->value, "chunked") != 0)
			return &bad_coding;
		head->framing = HTTP_CHUNKED;
	}
	return NULL;
}

static const struct http_error *add_header(char *line, struct http_head *head)
{
	const char *name = strsep(&line, ":");

	if (!line || !is_token(name))
		return &bad_header;
	if (head->header_count == HTTP_HEADER_LIMIT)
		return &many_headers;
	if (strcasecmp(name, "Host") == 0 && http_header(head, "Host"))
		return &repeated_host;
	struct http_header *header = &head->headers[head->header_count++];

	*header = (struct http_header){name, trim(line)};
	return note_framing(header, head);
}

static const struct http_error *parse_head(char *text, size_t length, struct http_head *head, bool request)
{
	const char *end = text + length;
	char *line = take_line(&text, end);

	memset(head, 0, offsetof(struct http_head, headers));
	if (!line)
		return &bad_line;
	const struct http_error *error =
		request ? parse_request_line(line, head) : parse_status_line(line, head);

	while (!error) {
		line = take_line(&text, end);
		if (!line)
			return &bad_line;
		if (!*line)
			return text == end ? NULL : &bad_line;
		error = add_header(line, head);
	}
	return error;
}

const struct http_error *http_parse_request(char *text, size_t length, struct http_head *head)
{
	return parse_head(text, length, head, true);
}

const struct http_error *http_parse_response(char *text, size_t length, struct http_head *head)
{
	return parse_head(text, length, head, false);
}

const char *http_header(const struct http_head *head, const char *name)
{
	for (size_t index = 0; index < head->header_count; index++)
		if (strcasecmp(head->headers[index].name, name) == 0)
			return head->headers[index].value;
	return NULL;
}

static bool list_has_token(const char *list, const char *token)
{
	while (*list) {
		size_t length = strcspn(list, ", \t");

		if (length == strlen(token) && strncasecmp(list, token, length) == 0)
			return true;
		list += length;
		list += strspn(list, ", \t");
	}
	return false;
}

bool http_header_has_token(const struct http_head *head, const char *name, const char *token)
{
	for (size_t index = 0; index < head->header_count; index++)
		if (strcasecmp(head->headers[index].name, name) == 0 &&
		    list_has_token(head->headers[index].value, token))
			return true;
	return false;
}

bool http_is_hop_by_hop(const struct http_head *head, const char *name)
{
	static const char *const always[] = {
		"Connection",
		"Keep-Alive",
		"Proxy-Connection",
		"Proxy-Authorization",
		"Proxy-Authenticate",
		"TE",
		"Trailer",
		"Transfer-Encoding",
		"Upgrade",
	};

	for (size_t index = 0; index < COUNT_OF(always); index++)
		if (strcasecmp(name, always[index]) == 0)
			return true;
	return http_header_has_token(head, "Connection", name);
}
