#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <string.h>

#include <cmocka.h>

#include "ide/websocket.h"

static char heard[64];

static void hear(void *context, const char *message, size_t length)
{
	(void)context;
	strncat(heard, message, length);
}

/* Returns the fault, or else what was heard. */
static const char *feed(bool is_client, const char *data, size_t length)
{
	struct websocket socket = {.fd = -1, .is_client = is_client};

	*heard = '\0';
	websocket_feed(&socket, (const uint8_t *)data, length, hear, NULL);
	const char *outcome = socket.fault ? socket.fault : heard;

	websocket_close(&socket);
	return outcome;
}

#define FEED(is_client, data) feed(is_client, data, sizeof(data) - 1)

static void the_answer_is_that_of_the_standards_example(void **state)
{
	char answer[WEBSOCKET_ANSWER_SIZE];

	(void)state;
	websocket_answer("dGhlIHNhbXBsZSBub25jZQ==", answer);
	assert_string_equal(answer, "s3pPLMBiTxaQ9kYGzzhZRbK+xOo=");
}

static void fragments_are_joined_around_a_ping(void **state)
{
	(void)state;
	assert_string_equal(FEED(true, "\x01\x02hi\x89\x01p\x00\x00\x80\x01!"), "hi!");
	assert_string_equal(FEED(false, "\x81\x82\x20\x00\x00\x00hi"), "Hi");
	assert_string_equal(FEED(true, "\x88\x00\x81\x02hi"), "");
}

static void bad_frames_end_the_connection(void **state)
{
	(void)state;
	assert_non_null(strstr(FEED(false, "\x81\x02hi"), "flags"));
	assert_non_null(strstr(FEED(true, "\xc1\x02hi"), "flags"));
	assert_non_null(strstr(FEED(true, "\x82\x02hi"), "not text"));
	assert_non_null(strstr(FEED(true, "\x80\x02hi"), "out of order"));
	assert_non_null(strstr(FEED(true, "\x89\x7e\x00\x7e"), "control"));
	assert_non_null(strstr(FEED(true, "\x01\x01h\x80\x7f\xff\xff\xff\xff\xff\xff\xff\xff"), "limit"));
	assert_non_null(strstr(FEED(true, "\x01\x01h\x80\x7f\0\0\0\0\x01\0\0\0"), "limit"));
	assert_string_equal(FEED(true, "\x81\x7f\0\0\0\0\x01\0\0\0"), "");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(the_answer_is_that_of_the_standards_example),
		cmocka_unit_test(fragments_are_joined_around_a_ping),
		cmocka_unit_test(bad_frames_end_the_connection),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
