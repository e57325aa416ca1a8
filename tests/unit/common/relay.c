#include <errno.h>
#include <setjmp.h>
#include <signal.h>
#include <stdarg.h>
#include <stddef.h>
#include <string.h>

#include <cmocka.h>

#include "common/http.h"
#include "common/process.h"
#include "common/relay.h"
#include "common/util.h"
#include "loopback.h"

#define BULK (4 << 20)

/* The test plays both peers, at the far ends of the relay's two sockets. */
struct rig {
	int client, server;
	struct two_way relay;
	pthread_t thread;
	bool whole;
};

static char bulk[BULK], arrived[BULK];

static void connect_rig(struct rig *rig)
{
	int front[2], back[2];

	tcp_pair(front);
	assert_int_equal(socketpair(AF_UNIX, SOCK_STREAM, 0, back), 0);
	socket_set_timeout(back[1], SO_RCVTIMEO, PATIENCE_SECONDS);
	*rig = (struct rig){front[0], back[1], .relay = {.client = front[1], .server = back[0]}};
}

static void *run_relay(void *argument)
{
	struct rig *rig = argument;

	rig->whole = relay_both_ways(&rig->relay);
	return NULL;
}

/* The urgent byte comes when the relay is splicing. It is not part of the stream. */
static void *send_bulk(void *argument)
{
	const struct rig *rig = argument;

	write_all(rig->client, bulk, BULK / 2);
	send(rig->client, "!", 1, MSG_OOB);
	write_all(rig->client, bulk + BULK / 2, BULK / 2);
	shutdown(rig->client, SHUT_WR);
	return NULL;
}

static void bulk_arrives_whole_and_is_answered_after_a_half_close(void **state)
{
	struct rig rig;
	pthread_t sender;

	(void)state;
	for (size_t at = 0; at < BULK; at++)
		bulk[at] = (char)(at % 251);
	connect_rig(&rig);
	assert_true(thread_start(&rig.thread, 0, run_relay, &rig));
	assert_true(thread_start(&sender, 0, send_bulk, &rig));
	assert_true(socket_receive_all(rig.server, arrived, BULK));
	assert_int_equal(memcmp(arrived, bulk, BULK), 0);
	assert_int_equal(read(rig.server, arrived, 1), 0);
	assert_true(write_all(rig.server, "done", 4));
	close(rig.server);
	assert_int_equal(recv(rig.client, arrived, 5, MSG_WAITALL), 4);
	pthread_join(sender, NULL);
	pthread_join(rig.thread, NULL);
	assert_true(rig.whole && rig.relay.client_done);
	assert_int_equal(rig.relay.sent, BULK);
	assert_int_equal(rig.relay.received, 4);
}

static void a_reset_is_a_failure_and_no_orderly_end(void **state)
{
	struct rig rig;

	(void)state;
	connect_rig(&rig);
	socket_abort(rig.client);
	close(rig.client);
	assert_false(relay_both_ways(&rig.relay));
	assert_int_equal(recv(rig.server, arrived, 1, MSG_DONTWAIT), -1);
	assert_int_equal(errno, EAGAIN);
}

static void a_server_that_stops_reading_is_heard_out_only_on_request(void **state)
{
	(void)state;
	for (int awaits = 0; awaits <= 1; awaits++) {
		struct rig rig;

		connect_rig(&rig);
		rig.relay.awaits_answer = awaits;
		assert_true(write_all(rig.client, "upload", 6) && write_all(rig.server, "no", 2));
		assert_int_equal(
			poll(&(struct pollfd){rig.relay.client, POLLIN, 0}, 1, PATIENCE_SECONDS * 1000), 1);
		close(rig.server);
		assert_int_equal(relay_both_ways(&rig.relay), awaits);
		assert_int_equal(rig.relay.received, awaits ? 2 : 0);
	}
}

static bool only_once(const struct two_way *relay)
{
	return (*(int *)relay->context)++ == 0;
}

static void bytes_that_were_read_do_not_pass_after_a_no(void **state)
{
	struct rig rig;
	int asked = 0;

	(void)state;
	connect_rig(&rig);
	rig.relay.may_go_on = only_once;
	rig.relay.context = &asked;
	assert_true(write_all(rig.client, "late", 4));
	assert_false(relay_both_ways(&rig.relay));
	assert_int_equal(recv(rig.relay.client, arrived, 1, MSG_DONTWAIT), -1);
	assert_int_equal(recv(rig.server, arrived, 1, MSG_DONTWAIT), -1);
}

static void a_head_is_taken_without_the_chunks_behind_it(void **state)
{
	static const char head[] = "HTTP/1.1 200 OK\r\n\r\n", chunk[] = "a\r\n0123456789\r\n";
	int ends[2];

	(void)state;
	tcp_pair(ends);
	assert_true(http_send_piece(ends[1], head, strlen(head), false));
	assert_true(http_send_piece(ends[1], "", 0, true) && http_send_piece(ends[1], DIGITS, 10, true));
	assert_int_equal(http_receive_head_only(ends[0], arrived, 100, PATIENCE_SECONDS * 1000),
	                 strlen(head));
	assert_true(socket_receive_all(ends[0], arrived, strlen(chunk)));
	assert_memory_equal(arrived, chunk, strlen(chunk));

	assert_int_equal(http_receive_head_only(ends[0], arrived, 100, 1), 0);
	assert_true(write_all(ends[1], head, strlen(head)));
	assert_int_equal(http_receive_head_only(ends[0], arrived, strlen(head) - 1, PATIENCE_SECONDS * 1000),
	                 0);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(bulk_arrives_whole_and_is_answered_after_a_half_close),
		cmocka_unit_test(a_reset_is_a_failure_and_no_orderly_end),
		cmocka_unit_test(a_server_that_stops_reading_is_heard_out_only_on_request),
		cmocka_unit_test(bytes_that_were_read_do_not_pass_after_a_no),
		cmocka_unit_test(a_head_is_taken_without_the_chunks_behind_it),
	};

	signal(SIGPIPE, SIG_IGN);
	return cmocka_run_group_tests(tests, NULL, NULL);
}
