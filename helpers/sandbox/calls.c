#include "sandbox/calls.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/kvm.h>
#include <netinet/in.h>
#include <sys/ioctl.h>
#include <sys/socket.h>
#include <unistd.h>

#include "common/confine_calls.h"
#include "common/util.h"

#define IOCTL_TYPE_MASK (_IOC_TYPEMASK << _IOC_TYPESHIFT)
/* TCGETS2, which glibc uses from 2.42. Its header clashes with glibc's own. */
#define GET_TERMINAL_2 0x802c542a

/* To load a program and its libraries, and for what these ask about their own process. */
static const char program_calls[] =
	"execve arch_prctl prctl open openat stat lstat newfstatat statx statfs fstatfs access faccessat "
	"faccessat2 readlink readlinkat getdents64 getcwd umask fadvise64 mlock munlock capget getgroups "
	"getresuid getresgid getpgrp getrlimit getcpu times rt_sigpending rt_sigsuspend epoll_pwait2";

/* Left out on purpose: io_uring, whose work no filter sees. QEMU polls instead. */
static const char qemu_calls[] = "seccomp memfd_create fallocate preadv pwritev preadv2 pwritev2 "
				 "copy_file_range sync_file_range msync "
				 "mincore membarrier mbind get_mempolicy set_mempolicy sched_getparam "
				 "sched_getscheduler sched_getattr "
				 "sched_get_priority_min sched_get_priority_max getpriority timerfd_gettime "
				 "timer_create timer_settime "
				 "timer_gettime timer_delete";

static scmp_filter_ctx begin(void)
{
	/* These are other people's programs, in versions yet to come: on ENOSYS they try an older call. */
	scmp_filter_ctx filter = seccomp_init(SCMP_ACT_ERRNO(ENOSYS));
	scmp_datum_t self = (scmp_datum_t)getpid();

	if (!filter)
		die("cannot make a seccomp filter");
	calls_allow_basics(filter);
	calls_allow(filter, program_calls);
	/* It may signal only itself, since no pid namespace hides the user's other processes. */
	ALLOW_IF(filter, "kill", IS(0, self));
	ALLOW_IF(filter, "tgkill", IS(0, self));
	ALLOW_IF(filter, "ioctl", IS(1, TCGETS));
	ALLOW_IF(filter, "ioctl", IS(1, GET_TERMINAL_2));
	ALLOW_IF(filter, "socket", IS(0, AF_UNIX), MASKED(1, SOCKET_TYPE_MASK, SOCK_STREAM));
	calls_allow(filter, "connect listen");
	return filter;
}

void calls_limit_qemu(void)
{
	scmp_filter_ctx filter = begin();

	calls_allow(filter, qemu_calls);
	ALLOW_IF(filter, "ioctl", MASKED(1, IOCTL_TYPE_MASK, KVMIO << _IOC_TYPESHIFT));
	ALLOW_IF(filter, "fcntl", IS(1, F_ADD_SEALS));
	ALLOW_IF(filter, "fcntl", IS(1, F_GET_SEALS));
	calls_load(filter);
}

void calls_limit_ssh(void)
{
	static const unsigned protocols[] = {0, IPPROTO_TCP};
	scmp_filter_ctx filter = begin();

	/* The control socket is bound under another name, and then linked. */
	calls_allow(filter, "bind link linkat unlink unlinkat");
	/* Clients pass it their terminals. It may read their size, but not inject input. */
	ALLOW_IF(filter, "ioctl", IS(1, TIOCGWINSZ));
	for (size_t index = 0; index < COUNT_OF(protocols); index++)
		ALLOW_IF(filter, "socket", IS(0, AF_INET), MASKED(1, SOCKET_TYPE_MASK, SOCK_STREAM),
		         IS(2, protocols[index]));
	calls_load(filter);
}
