#include <errno.h>
#include <fcntl.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <string.h>

#include <cmocka.h>

#include "common/unix_socket.h"
#include "scratch.h"

static void only_a_dead_socket_is_replaced(void **state)
{
	int first = unix_listen("socket", SOCK_STREAM);
	struct stat status;

	(void)state;
	assert_int_equal(stat("socket", &status), 0);
	assert_int_equal(status.st_mode & 0777, 0600);
	assert_int_equal(unix_listen("socket", SOCK_STREAM), -1);
	assert_int_equal(errno, EADDRINUSE);
	close(first);
	assert_true(unix_listen("socket", SOCK_STREAM) >= 0);
	assert_true(unix_connect("socket", SOCK_STREAM) >= 0);

	close(creat("file", 0600));
	assert_int_equal(unix_listen("file", SOCK_STREAM), -1);
	assert_int_equal(errno, EADDRINUSE);
}

static void a_long_path_is_refused_and_not_shortened(void **state)
{
	char path[109] = "";

	(void)state;
	assert_true(unix_listen(memset(path, 'a', 107), SOCK_STREAM) >= 0);
	assert_int_equal(unix_connect(memset(path, 'a', 108), SOCK_STREAM), -1);
	assert_int_equal(errno, ENAMETOOLONG);
}

static void a_message_carries_one_descriptor_or_none(void **state)
{
	int ends[2], received;
	struct stat status;
	char data[8];

	(void)state;
	assert_int_equal(socketpair(AF_UNIX, SOCK_SEQPACKET, 0, ends), 0);
	assert_int_equal(unix_send(ends[0], "one", 3, open(".", O_RDONLY)), 3);
	assert_int_equal(unix_send(ends[0], "none", 4, -1), 4);
	assert_int_equal(unix_receive(ends[1], data, sizeof(data), &received), 3);
	assert_true(fstat(received, &status) == 0 && S_ISDIR(status.st_mode));
	assert_int_equal(fcntl(received, F_GETFD), FD_CLOEXEC);
	assert_int_equal(unix_receive(ends[1], data, sizeof(data), &received), 4);
	assert_int_equal(received, -1);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		in_scratch_folder(only_a_dead_socket_is_replaced),
		in_scratch_folder(a_long_path_is_refused_and_not_shortened),
		in_scratch_folder(a_message_carries_one_descriptor_or_none),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
