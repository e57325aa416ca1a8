#include <errno.h>
#include <setjmp.h>
#include <signal.h>
#include <stdarg.h>
#include <stddef.h>
#include <sys/resource.h>
#include <sys/wait.h>

#include <cmocka.h>

#include "common/process.h"

#define STACK_SIZE ((size_t)1024 * 1024)

static void *measure_stack(void *size)
{
	pthread_attr_t attributes;

	pthread_getattr_np(pthread_self(), &attributes);
	pthread_attr_getstacksize(&attributes, size);
	pthread_attr_destroy(&attributes);
	return NULL;
}

static void a_thread_gets_the_stack_that_was_asked_for(void **state)
{
	pthread_t thread;
	size_t size = 0;

	(void)state;
	assert_true(thread_start(&thread, STACK_SIZE, measure_stack, &size));
	assert_int_equal(pthread_join(thread, NULL), 0);
	assert_in_range(size, STACK_SIZE, 2 * STACK_SIZE);
}

static void a_program_succeeds_fails_or_is_missing(void **state)
{
	(void)state;
	assert_int_equal(run_program((const char *[]){"true", NULL}), 0);
	assert_int_equal(run_program((const char *[]){"false", NULL}), EIO);
	assert_int_equal(run_program((const char *[]){"/nonexistent/program", NULL}), ENOENT);
	assert_int_equal(exit_status_of(W_EXITCODE(3, 0)), 3);
	assert_int_equal(exit_status_of(W_EXITCODE(0, SIGKILL)), 137);
}

static void the_descriptor_limit_rises_to_the_hard_one(void **state)
{
	struct rlimit limit;

	(void)state;
	getrlimit(RLIMIT_NOFILE, &limit);
	assert_int_equal(setrlimit(RLIMIT_NOFILE, &(struct rlimit){16, limit.rlim_max}), 0);
	raise_descriptor_limit();
	getrlimit(RLIMIT_NOFILE, &limit);
	assert_int_equal(limit.rlim_cur, limit.rlim_max);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_thread_gets_the_stack_that_was_asked_for),
		cmocka_unit_test(a_program_succeeds_fails_or_is_missing),
		cmocka_unit_test(the_descriptor_limit_rises_to_the_hard_one),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
