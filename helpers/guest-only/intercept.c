#include "guest-only/intercept.h"

#include <fcntl.h>
#include <poll.h>
#include <stdatomic.h>
#include <sys/ioctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <linux/audit.h>
#include <linux/filter.h>

#include "common/process.h"
#include "common/util.h"
#include "guest-only/calls.h"

/* Newer than some hosts' headers: Linux 5.19 and 6.6. */
#define WAIT_KILLABLE_ONCE_RECEIVED (1UL << 5)
#define SET_LISTENER_FLAGS SECCOMP_IOW(4, __u64)
#define WAKE_ON_SAME_CPU 1UL

#define MAX_IDLE_THREADS 2

#define LOAD(field) BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, field))
#define RETURN(action) BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_##action)
#define RETURN_IF(test, value, action) BPF_JUMP(BPF_JMP | (test), value, 0, 1), RETURN(action)
#define RETURN_UNLESS(test, value, action) BPF_JUMP(BPF_JMP | (test), value, 1, 0), RETURN(action)

struct server {
	int listener;
	const struct settings *settings;
	atomic_int idle_threads;
};

int intercept_install(void)
{
	struct sock_filter code[] = {
		LOAD(arch),
		RETURN_UNLESS(BPF_JEQ, AUDIT_ARCH_X86_64, ALLOW),
		LOAD(nr),
		RETURN_IF(BPF_JEQ, SYS_mkdir, USER_NOTIF),
		RETURN_IF(BPF_JEQ, SYS_mkdirat, USER_NOTIF),
		RETURN_IF(BPF_JEQ, SYS_rmdir, USER_NOTIF),
		RETURN_IF(BPF_JEQ, SYS_rename, USER_NOTIF),
		RETURN_IF(BPF_JEQ, SYS_renameat, USER_NOTIF),
		RETURN_IF(BPF_JEQ, SYS_renameat2, USER_NOTIF),
		RETURN_UNLESS(BPF_JEQ, SYS_unlinkat, ALLOW),
		LOAD(args[2]),
		RETURN_IF(BPF_JEQ, AT_REMOVEDIR, USER_NOTIF),
		RETURN(ALLOW),
	};
	struct sock_fprog program = {COUNT_OF(code), code};
	/* Without the last flag, a signal could make a caller repeat what we have done for it. */
	unsigned long flags = SECCOMP_FILTER_FLAG_NEW_LISTENER | SECCOMP_FILTER_FLAG_SPEC_ALLOW |
	                      WAIT_KILLABLE_ONCE_RECEIVED;
	int listener = (int)syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER, flags, &program);

	if (listener < 0)
		die_errno("cannot install the seccomp filter");
	ioctl(listener, SET_LISTENER_FLAGS, WAKE_ON_SAME_CPU);
	return listener;
}

static void answer(const struct server *server, const struct seccomp_notif *request)
{
	int result = calls_handle(server->settings, request);
	struct seccomp_notif_resp response = {.id = request->id};

	if (result == CALL_PASSES)
		response.flags = SECCOMP_USER_NOTIF_FLAG_CONTINUE;
	else
		response.error = -result;
	ioctl(server->listener, SECCOMP_IOCTL_NOTIF_SEND, &response);
}

static bool add_thread(struct server *server);

/* One thread is always left listening, since a call can wait on a file system that waits on another call. */
static void *serve(void *argument)
{
	struct server *server = argument;

	for (;;) {
		struct seccomp_notif request = {0};

		if (ioctl(server->listener, SECCOMP_IOCTL_NOTIF_RECV, &request) < 0)
			continue;
		if (--server->idle_threads == 0)
			add_thread(server);
		answer(server, &request);
		if (++server->idle_threads > MAX_IDLE_THREADS) {
			if (server->idle_threads-- > 1)
				return NULL;
			server->idle_threads++;
		}
	}
}

static bool add_thread(struct server *server)
{
	server->idle_threads++;
	if (thread_start(NULL, 0, serve, server))
		return true;
	server->idle_threads--;
	return false;
}

void intercept_serve(int listener, const struct settings *settings)
{
	static struct server server;
	struct pollfd hang_up = {.fd = listener};

	server.listener = listener;
	server.settings = settings;
	if (!add_thread(&server))
		die_errno("cannot start a thread");
	while (poll(&hang_up, 1, -1) < 0)
		;
}
