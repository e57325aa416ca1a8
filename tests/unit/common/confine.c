/* A child confines itself, then tries each act on files and sockets that the test made. */
#include <fcntl.h>
#include <netinet/in.h>
#include <setjmp.h>
#include <signal.h>
#include <stdarg.h>
#include <stddef.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <sys/wait.h>

#include <cmocka.h>

#include "common/confine.h"
#include "common/unix_socket.h"
#include "scratch.h"

#define REPORT_SIZE 4096
#define ALWAYS "pair "
#define FILES "stat-secret read write rotate "

static const struct confinement with_files = {
	.read_paths = (const char *const[]){"read", "missing", "secret/missing", NULL},
	.write_paths = (const char *const[]){"write", NULL},
};

static char *report;

static void note(const char *act, long result)
{
	if (result >= 0)
		sprintf(report + strlen(report), "%s ", act);
}

static void try_everything(void)
{
	int ends[2];

	note("pair", socketpair(AF_UNIX, SOCK_STREAM, 0, ends));
	/* Landlock hides contents only, and the IDE bridge resolves paths on the strength of that. */
	note("stat-secret", stat("secret", &(struct stat){0}));
	note("read", open("read/file", O_RDONLY));
	note("write", open("write/file", O_WRONLY | O_CREAT, 0600));
	note("rotate", rename("write/file", "write/file.1"));
	note("system", open("/etc/passwd", O_RDONLY));
	note("tcp", socket(AF_INET, SOCK_STREAM, 0));
	note("read-secret", open("secret", O_RDONLY));
	note("write-read-only", open("read/file", O_WRONLY));
	note("empty-read-only", open("read/file", O_RDONLY | O_TRUNC));
	note("truncate", truncate("secret", 0));
	note("chmod", chmod("secret", 0600));
	note("link", link("secret", "write/link"));
	note("symlink", symlink("../secret", "write/symlink"));
	note("move-secret", rename("secret", "write/secret"));
	note("daemon", unix_connect("daemon", SOCK_STREAM));
	note("datagrams", socketpair(AF_UNIX, SOCK_DGRAM, 0, ends));
	note("signal", kill(getppid(), 0));
	note("namespace", syscall(SYS_unshare, 0));
	execl("/bin/false", "false", NULL);
}

/* With no confinement, the last act ends the child with status 1. */
static const char *what_succeeds(const struct confinement *confinement, const char *abi)
{
	int status;

	mkdir("read", 0700);
	mkdir("write", 0700);
	close(creat("read/file", 0600));
	close(creat("secret", 0600));
	int daemon = unix_listen("daemon", SOCK_STREAM);

	*report = '\0';
	if (fork() == 0) {
		setenv("AIBOX_TEST_LANDLOCK_ABI", abi, 1);
		if (confinement)
			confine(confinement);
		try_everything();
		_exit(0);
	}
	assert_true(wait(&status) > 0 && WIFEXITED(status));
	assert_int_equal(WEXITSTATUS(status), !confinement);
	close(daemon);
	return report;
}

static void unconfined_every_act_succeeds(void **state)
{
	(void)state;
	assert_string_equal(what_succeeds(NULL, ""), ALWAYS FILES
	                    "system tcp read-secret write-read-only empty-read-only truncate chmod "
	                    "link symlink move-secret daemon datagrams signal namespace ");
}

static void only_what_was_asked_for_is_left_at_every_abi(void **state)
{
	static const char *const abis[] = {"1", "2", "3", "4", "6", "", NULL};

	(void)state;
	for (const char *const *abi = abis; *abi; abi++) {
		assert_string_equal(what_succeeds(&with_files, *abi), ALWAYS FILES);
		assert_string_equal(
			what_succeeds(&(struct confinement){.network = true, .system_files = true}, *abi),
			ALWAYS "stat-secret system tcp ");
	}
}

static void without_landlock_seccomp_still_holds(void **state)
{
	(void)state;
	assert_string_equal(what_succeeds(&(struct confinement){0}, "0"), ALWAYS);
	assert_string_equal(what_succeeds(&with_files, "0"),
	                    ALWAYS FILES "system read-secret write-read-only move-secret ");
}

static bool dials_by_sending(const struct confinement *confinement)
{
	struct sockaddr_in own = {.sin_family = AF_INET, .sin_addr.s_addr = htonl(INADDR_LOOPBACK)};
	struct sockaddr *address = (struct sockaddr *)&own;
	int listener = socket(AF_INET, SOCK_STREAM, 0), status;

	assert_int_equal(bind(listener, address, sizeof(own)), 0);
	assert_int_equal(listen(listener, 8), 0);
	assert_int_equal(getsockname(listener, address, &(socklen_t){sizeof(own)}), 0);
	if (fork() == 0) {
		struct mmsghdr one = {.msg_hdr = {.msg_name = address, .msg_namelen = sizeof(own)}};
		int kept[] = {socket(AF_INET, SOCK_STREAM, 0), socket(AF_INET, SOCK_STREAM, 0),
		              socket(AF_INET, SOCK_STREAM, 0)};

		setenv("AIBOX_TEST_LANDLOCK_ABI", "1", 1);
		if (confinement)
			confine(confinement);
		_exit(sendto(kept[0], "", 0, MSG_FASTOPEN, address, sizeof(own)) >= 0 ||
		      sendmsg(kept[1], &one.msg_hdr, MSG_FASTOPEN) >= 0 ||
		      sendmmsg(kept[2], &one, 1, MSG_FASTOPEN) >= 0);
	}
	assert_true(wait(&status) > 0 && WIFEXITED(status));
	close(listener);
	return WEXITSTATUS(status);
}

static void a_socket_that_was_open_before_makes_no_connection(void **state)
{
	(void)state;
	assert_true(dials_by_sending(NULL));
	assert_false(dials_by_sending(&(struct confinement){0}));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		in_scratch_folder(unconfined_every_act_succeeds),
		in_scratch_folder(only_what_was_asked_for_is_left_at_every_abi),
		in_scratch_folder(without_landlock_seccomp_still_holds),
		cmocka_unit_test(a_socket_that_was_open_before_makes_no_connection),
	};

	report = mmap(NULL, REPORT_SIZE, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
	return cmocka_run_group_tests(tests, NULL, NULL);
}
