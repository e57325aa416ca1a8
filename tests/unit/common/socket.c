#include <errno.h>
#include <fcntl.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <sys/resource.h>

#include <cmocka.h>

#include "common/util.h"
#include "loopback.h"

static void another_event_comes_before_a_connection(void **state)
{
	uint16_t port;
	int listener = listen_anywhere(&port), ends[2];
	char byte;

	(void)state;
	assert_int_equal(pipe(ends), 0);
	struct pollfd other = {ends[0], POLLIN, 0};

	assert_int_equal(socket_await_client(listener, NULL, 1), -1);
	assert_true(tcp_connect_loopback(port, 0) >= 0 && write_all(ends[1], "x", 1));
	assert_int_equal(socket_await_client(listener, &other, -1), -1);
	assert_int_equal(other.revents, POLLIN);
	assert_int_equal(read(ends[0], &byte, 1), 1);
	assert_int_equal(fcntl(socket_await_client(listener, &other, -1), F_GETFD), FD_CLOEXEC);
	assert_int_equal(other.revents, 0);
}

static void with_no_descriptor_left_accepting_pauses_and_recovers(void **state)
{
	uint16_t port;
	int listener = listen_anywhere(&port);
	struct rlimit limit;

	(void)state;
	assert_true(tcp_connect_loopback(port, 0) >= 0 && getrlimit(RLIMIT_NOFILE, &limit) == 0);
	long long start = now_ms();

	setrlimit(RLIMIT_NOFILE, &(struct rlimit){3, limit.rlim_max});
	int client = socket_await_client(listener, NULL, -1);

	setrlimit(RLIMIT_NOFILE, &limit);
	assert_int_equal(client, -1);
	assert_true(now_ms() - start >= 49);
	assert_true(fcntl(socket_accept(listener, SOCK_NONBLOCK), F_GETFL) & O_NONBLOCK);
}

static void a_failure_keeps_its_cause(void **state)
{
	uint16_t port;
	int listener = listen_anywhere(&port);

	(void)state;
	assert_int_equal(tcp_listen((struct in_addr){htonl(INADDR_LOOPBACK)}, port), -1);
	assert_int_equal(errno, EADDRINUSE);
	close(listener);
	assert_int_equal(tcp_connect_loopback(port, 1), -1);
	assert_int_equal(errno, ECONNREFUSED);
}

static void lingering_ends_in_order_and_aborting_does_not(void **state)
{
	int ends[2];
	char data[2];

	(void)state;
	tcp_pair(ends);
	assert_true(write_all(ends[0], "unread", 6) && write_all(ends[1], "yes", 3));
	shutdown(ends[0], SHUT_WR);
	socket_linger(ends[1]);
	assert_int_equal(read(ends[1], data, 1), 0);
	assert_true(socket_receive_all(ends[0], data, 2));
	assert_false(socket_receive_all(ends[0], data, 2));
	assert_int_equal(read(ends[0], data, 1), 0);

	tcp_pair(ends);
	socket_abort(ends[1]);
	close(ends[1]);
	assert_int_equal(read(ends[0], data, 1), -1);
	assert_int_equal(errno, ECONNRESET);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(another_event_comes_before_a_connection),
		cmocka_unit_test(with_no_descriptor_left_accepting_pauses_and_recovers),
		cmocka_unit_test(a_failure_keeps_its_cause),
		cmocka_unit_test(lingering_ends_in_order_and_aborting_does_not),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
