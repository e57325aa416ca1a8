#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

#include <cmocka.h>

#include "common/http.h"
#include "common/util.h"

#define GET "GET / HTTP/1.1\r\n"
#define CHUNKS "3;x=y\r\nabc\r\nA\r\n0123456789\r\n0\r\nTrailer: 1\r\n\r\n"

static char copy[HTTP_HEAD_LIMIT];
static struct http_head head;

static int status_of(const char *text, bool request)
{
	size_t length = (size_t)snprintf(copy, sizeof(copy), "%s", text);
	const struct http_error *error =
		request ? http_parse_request(copy, length, &head) : http_parse_response(copy, length, &head);

	return error ? error->status : 0;
}

static void a_request_gives_its_fields(void **state)
{
	(void)state;
	assert_int_equal(status_of("PUT /a?b HTTP/1.0\r\nconnection: x-one,\tClose\r\nX-One: \t v w \r\n"
	                           "Content-Length: 012\r\n\r\n",
	                           true),
	                 0);
	assert_string_equal(head.method, "PUT");
	assert_string_equal(head.target, "/a?b");
	assert_int_equal(head.minor_version, 0);
	assert_int_equal(head.content_length, 12);
	assert_string_equal(http_header(&head, "x-one"), "v w");
	assert_true(http_header_has_token(&head, "Connection", "close"));
	assert_false(http_header_has_token(&head, "Connection", "clos"));
	assert_true(http_is_hop_by_hop(&head, "X-One"));
	assert_false(http_is_hop_by_hop(&head, "X-Two"));
}

static void odd_requests_are_refused(void **state)
{
	static const struct {
		int status;
		const char *text;
	} cases[] = {
		{400, "GET / HTTP/1.1\n\n"},
		{400, "GET  / HTTP/1.1\r\n\r\n"},
		{400, "GET /\r\n\r\n"},
		{400, "G(T / HTTP/1.1\r\n\r\n"},
		{505, "GET / HTTP/2.0\r\n\r\n"},
		{400, GET "A: b\r\n c\r\n\r\n"},
		{400, GET "A : b\r\n\r\n"},
		{400, GET "A: b\rc\r\n\r\n"},
		{400, GET ": b\r\n\r\n"},
		{400, GET "Host: a\r\nhost: a\r\n\r\n"},
		{400, GET "Content-Length: 1\r\nContent-Length: 1\r\n\r\n"},
		{400, GET "Content-Length: +1\r\n\r\n"},
		{400, GET "Content-Length: 18446744073709551617\r\n\r\n"},
		{400, GET "Transfer-Encoding: chunked\r\nContent-Length: 1\r\n\r\n"},
		{400, "GET / HTTP/1.0\r\nTransfer-Encoding: chunked\r\n\r\n"},
		{501, GET "Transfer-Encoding: gzip, chunked\r\n\r\n"},
		{400, GET "\r\nmore"},
		{0, GET "Transfer-Encoding: Chunked\r\n\r\n"},
	};

	(void)state;
	for (size_t index = 0; index < COUNT_OF(cases); index++)
		if (status_of(cases[index].text, true) != cases[index].status)
			fail_msg("%s", cases[index].text);
}

static void headers_are_counted(void **state)
{
	char text[2048], *end = stpcpy(text, GET);

	(void)state;
	for (int count = 1; count <= HTTP_HEADER_LIMIT + 1; count++) {
		end = stpcpy(end, "A:\r\n\r\n") - 2;
		assert_int_equal(status_of(text, true), count > HTTP_HEADER_LIMIT ? 431 : 0);
	}
}

static void a_response_needs_a_status_but_no_reason(void **state)
{
	(void)state;
	assert_int_equal(status_of("HTTP/1.1 404 Not here\r\n\r\n", false), 0);
	assert_int_equal(head.status, 404);
	assert_string_equal(head.reason, "Not here");
	assert_int_equal(status_of("HTTP/1.1 200\r\n\r\n", false), 0);
	assert_int_equal(status_of("HTTP/1.1 20 OK\r\n\r\n", false), 400);
	assert_int_equal(status_of("HTTP/1.1 099 OK\r\n\r\n", false), 400);
}

static void bad_chunks_are_refused(void **state)
{
	static const char *const cases[] = {
		"\r\n",    "g\r\n",    "-1\r\n", "1 \r\n",   "1\n",
		"1\r\nab", "1\r\na\n", "1;\n",   "0\r\nx\n", "10000000000000001\r\n"};
	struct http_body body;
	size_t used;

	(void)state;
	for (size_t index = 0; index < COUNT_OF(cases); index++) {
		http_body_start(&body, HTTP_CHUNKED, 0);
		assert_int_equal(
			http_body_decode(&body, copy, (size_t)sprintf(copy, "%s", cases[index]), &used), -1);
	}
	http_body_start(&body, HTTP_CHUNKED, 0);
	assert_int_equal(http_body_decode(&body, memset(copy, '0', sizeof(copy)), sizeof(copy), &used), -1);
}

/* The reader's peer has sent the text, and is returned. */
static int given_reader(struct http_reader *reader, const char *text, size_t length)
{
	int ends[2];

	assert_int_equal(socketpair(AF_UNIX, SOCK_STREAM, 0, ends), 0);
	assert_true(write_all(ends[1], text, length));
	http_reader_start(reader, ends[0]);
	return ends[1];
}

static int read_head_status(struct http_reader *reader)
{
	char *text;
	size_t length;
	const struct http_error *error = http_read_head(reader, 20, &text, &length);

	free(text);
	return error ? error->status : 200;
}

static void a_reader_keeps_messages_apart(void **state)
{
	static const char stream[] = GET "\r\n" CHUNKS GET "\r\nab";
	static struct http_reader reader;
	struct http_body body;
	const char *content;

	(void)state;
	close(given_reader(&reader, stream, strlen(stream)));
	assert_int_equal(read_head_status(&reader), 200);
	http_body_start(&body, HTTP_CHUNKED, 0);
	assert_int_equal(http_read_body(&reader, &body, 0, &content), 13);
	assert_memory_equal(content, "abc0123456789", 13);
	assert_int_equal(http_read_body(&reader, &body, 0, &content), 0);
	assert_int_equal(read_head_status(&reader), 200);
	http_body_start(&body, HTTP_LENGTH, 3);
	assert_int_equal(http_read_body(&reader, &body, 0, &content), 2);
	assert_int_equal(http_read_body(&reader, &body, 0, &content), -1);
	assert_int_equal(read_head_status(&reader), 0);
}

static void a_head_is_limited_in_time_and_size(void **state)
{
	static struct http_reader reader;
	int peer = given_reader(&reader, GET, strlen(GET));

	(void)state;
	assert_int_equal(read_head_status(&reader), 408);
	close(peer);
	assert_int_equal(read_head_status(&reader), 400);
	close(given_reader(&reader, memset(copy, 'a', sizeof(copy)), sizeof(copy)));
	assert_int_equal(read_head_status(&reader), 431);
	memcpy(copy + sizeof(copy) - 4, (char[]){'\r', '\n', '\r', '\n'}, 4);
	close(given_reader(&reader, copy, sizeof(copy)));
	assert_int_equal(read_head_status(&reader), 200);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_request_gives_its_fields),
		cmocka_unit_test(odd_requests_are_refused),
		cmocka_unit_test(headers_are_counted),
		cmocka_unit_test(a_response_needs_a_status_but_no_reason),
		cmocka_unit_test(bad_chunks_are_refused),
		cmocka_unit_test(a_reader_keeps_messages_apart),
		cmocka_unit_test(a_head_is_limited_in_time_and_size),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
