#include <errno.h>
#include <fcntl.h>
#include <setjmp.h>
#include <signal.h>
#include <stdarg.h>
#include <stddef.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/wait.h>

#include <cmocka.h>

#include "common/log.h"
#include "scratch.h"

#define RECORD_SIZE 50000
#define WRITERS 4
#define RECORDS_EACH 75

static char record[RECORD_SIZE];

static size_t count_whole_records(const char *path)
{
	int fd = open(path, O_RDONLY);
	size_t count = 0;

	for (ssize_t length; (length = read(fd, record, RECORD_SIZE)) != 0; count++) {
		assert_int_equal(length, RECORD_SIZE);
		assert_int_equal(memcmp(record, record + 1, RECORD_SIZE - 1), 0);
	}
	close(fd);
	assert_true(count * RECORD_SIZE <= LOG_FILE_LIMIT);
	return count;
}

static void many_writers_lose_nothing_across_a_rotation(void **state)
{
	int status;

	(void)state;
	for (int writer = 0; writer < WRITERS; writer++) {
		if (fork() != 0)
			continue;
		memset(record, 'a' + writer, RECORD_SIZE);
		for (int count = 0; count < RECORDS_EACH; count++)
			if (!log_append("log", record, RECORD_SIZE))
				_exit(1);
		_exit(0);
	}
	while (wait(&status) > 0)
		assert_int_equal(status, 0);
	assert_int_equal(count_whole_records("log.1") + count_whole_records("log"), WRITERS * RECORDS_EACH);
}

static void a_record_that_does_not_fit_leaves_no_part(void **state)
{
	struct rlimit usual;

	(void)state;
	signal(SIGXFSZ, SIG_IGN);
	getrlimit(RLIMIT_FSIZE, &usual);
	setrlimit(RLIMIT_FSIZE, &(struct rlimit){RECORD_SIZE + 100, usual.rlim_max});
	bool first = log_append("log", record, RECORD_SIZE), second = log_append("log", record, RECORD_SIZE);

	setrlimit(RLIMIT_FSIZE, &usual);
	assert_true(first && !second);
	assert_int_equal(count_whole_records("log"), 1);
}

static void a_link_is_not_followed(void **state)
{
	(void)state;
	assert_int_equal(symlink("elsewhere", "log"), 0);
	assert_false(log_append("log", "x\n", 2));
	assert_int_equal(errno, ELOOP);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		in_scratch_folder(many_writers_lose_nothing_across_a_rotation),
		in_scratch_folder(a_record_that_does_not_fit_leaves_no_part),
		in_scratch_folder(a_link_is_not_followed),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
