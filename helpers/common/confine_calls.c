/* seccomp: every system call that is not named here fails. */
#include <errno.h>
#include <fcntl.h>
#include <linux/netlink.h>
#include <netinet/in.h>
#include <sched.h>
#include <seccomp.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/prctl.h>
#include <sys/socket.h>

#include "common/confine.h"
#include "common/confine_calls.h"
#include "common/util.h"

#define NEW_NAMESPACES                                                                                       \
	(CLONE_NEWNS | CLONE_NEWCGROUP | CLONE_NEWUTS | CLONE_NEWIPC | CLONE_NEWUSER | CLONE_NEWPID |        \
	 CLONE_NEWNET)

static const char process_calls[] =
	"brk mmap munmap mremap mprotect madvise futex set_robust_list set_tid_address rseq exit exit_group "
	"wait4 waitid rt_sigaction rt_sigprocmask rt_sigreturn rt_sigtimedwait sigaltstack restart_syscall "
	"alarm setitimer pause clock_gettime clock_getres gettimeofday time nanosleep clock_nanosleep "
	"getpid getppid gettid getuid geteuid getgid getegid getrandom getrusage uname sysinfo "
	"sched_yield sched_getaffinity";
static const char descriptor_calls[] =
	"read readv pread64 write writev pwrite64 lseek close close_range dup dup2 dup3 pipe pipe2 splice "
	"fstat flock ftruncate fsync fdatasync poll ppoll select pselect6 epoll_create1 epoll_ctl epoll_wait "
	"epoll_pwait eventfd2 signalfd4 timerfd_create timerfd_settime accept accept4 shutdown recvfrom "
	"recvmsg recvmmsg getsockname getpeername getsockopt setsockopt";
static const char file_calls[] =
	"stat lstat newfstatat statx access faccessat faccessat2 readlink readlinkat "
	"getdents64 getcwd umask rename renameat renameat2 unlink unlinkat inotify_add_watch "
	"inotify_rm_watch";

void calls_add_rule(scmp_filter_ctx filter, uint32_t action, const char *name,
                    const struct scmp_arg_cmp *conditions, size_t count)
{
	int number = seccomp_syscall_resolve_name(name);

	/* This processor has no such call. */
	if (number < 0)
		return;
	errno = -seccomp_rule_add_array(filter, action, number, (unsigned)count, conditions);
	if (errno)
		die_errno("cannot add the seccomp rule for %s", name);
}

void calls_allow(scmp_filter_ctx filter, const char *names)
{
	char *copy = xstrdup(names);

	for (char *rest = copy; rest;)
		calls_add_rule(filter, SCMP_ACT_ALLOW, strsep(&rest, " "), NULL, 0);
	free(copy);
}

void calls_allow_basics(scmp_filter_ctx filter)
{
	/* F_SETOWN is left out: with it, a helper could have signals sent to other processes. */
	static const unsigned commands[] = {
		F_GETFD, F_SETFD,  F_GETFL,     F_SETFL,     F_DUPFD,      F_DUPFD_CLOEXEC, F_GETLK,
		F_SETLK, F_SETLKW, F_OFD_GETLK, F_OFD_SETLK, F_OFD_SETLKW, F_GETPIPE_SZ,    F_SETPIPE_SZ};

	calls_allow(filter, process_calls);
	calls_allow(filter, descriptor_calls);
	for (size_t index = 0; index < COUNT_OF(commands); index++)
		ALLOW_IF(filter, "fcntl", IS(1, commands[index]));
	ALLOW_IF(filter, "ioctl", IS(1, FIONREAD));
	ALLOW_IF(filter, "ioctl", IS(1, FIONBIO));
	ALLOW_IF(filter, "prctl", IS(0, PR_SET_PDEATHSIG));
	ALLOW_IF(filter, "prctl", IS(0, PR_SET_NAME));
	ALLOW_IF(filter, "prlimit64", IS(0, 0));
	ALLOW_IF(filter, "clone", MASKED(0, NEW_NAMESPACES, 0));
	/* Stream pairs only: one end of a datagram pair could still send to any named socket. */
	ALLOW_IF(filter, "socketpair", IS(0, AF_UNIX), MASKED(1, SOCKET_TYPE_MASK, SOCK_STREAM));
	/* MSG_FASTOPEN is refused, since it makes a TCP connection that Landlock does not check. */
	ALLOW_IF(filter, "sendto", MASKED(3, MSG_FASTOPEN, 0));
	ALLOW_IF(filter, "sendmsg", MASKED(2, MSG_FASTOPEN, 0));
}

/* Refuses O_RDONLY with O_TRUNC, which before Landlock ABI 3 could empty a read-only file. */
static void allow_open(scmp_filter_ctx filter, const char *name, unsigned flags)
{
	ALLOW_IF(filter, name, MASKED(flags, O_ACCMODE | O_TRUNC, O_RDONLY));
	ALLOW_IF(filter, name, MASKED(flags, O_ACCMODE, O_WRONLY));
	ALLOW_IF(filter, name, MASKED(flags, O_ACCMODE, O_RDWR));
}

static void allow_internet_socket(scmp_filter_ctx filter, unsigned type, unsigned protocol)
{
	ALLOW_IF(filter, "socket", IS(0, AF_INET), MASKED(1, SOCKET_TYPE_MASK, type), IS(2, protocol));
	ALLOW_IF(filter, "socket", IS(0, AF_INET6), MASKED(1, SOCKET_TYPE_MASK, type), IS(2, protocol));
}

static void allow_network(scmp_filter_ctx filter)
{
	allow_internet_socket(filter, SOCK_STREAM, 0);
	allow_internet_socket(filter, SOCK_STREAM, IPPROTO_TCP);
	allow_internet_socket(filter, SOCK_DGRAM, 0);
	allow_internet_socket(filter, SOCK_DGRAM, IPPROTO_UDP);
	ALLOW_IF(filter, "socket", IS(0, AF_NETLINK), IS(2, NETLINK_ROUTE));
	calls_allow(filter, "connect bind");
}

void calls_load(scmp_filter_ctx filter)
{
	errno = -seccomp_load(filter);
	if (errno)
		die_errno("cannot load the seccomp filter");
	seccomp_release(filter);
}

void confine_calls(bool files, bool network)
{
	scmp_filter_ctx filter = seccomp_init(SCMP_ACT_ERRNO(EPERM));

	if (!filter)
		die("cannot make a seccomp filter");
	calls_allow_basics(filter);
	ALLOW_IF(filter, "sendmmsg", MASKED(3, MSG_FASTOPEN, 0));
	/* A filter cannot see clone3's flags; this answer makes libc use clone. */
	calls_add_rule(filter, SCMP_ACT_ERRNO(ENOSYS), "clone3", NULL, 0);
	if (files) {
		calls_allow(filter, file_calls);
		allow_open(filter, "open", 1);
		allow_open(filter, "openat", 2);
	}
	if (network)
		allow_network(filter);
	calls_load(filter);
}
