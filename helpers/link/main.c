/*
 * The host's end of the handshake in common/handshake.h. It distrusts the guest: the guest's
 * bytes are only compared with a line of ours, and only until a deadline.
 */
#include "common/handshake.h"
#include "common/number.h"
#include "common/unix_socket.h"
#include "common/util.h"

#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <time.h>
#include <unistd.h>

#define REPEAT_MS 200
/* An earlier sshd may be waiting for the rest of a packet. This much filler makes it give up. */
#define FILLER_BYTES 4096

/* Read one byte at a time, since what follows the echo belongs to ssh. */
static bool await_echo(int port, const char *line, size_t *matched, long long until)
{
	for (long long left; (left = until - now_ms()) > 0;) {
		char byte;
		ssize_t count = read(port, &byte, 1);

		if (count == 0 || (count < 0 && errno != EAGAIN))
			die("the VM closed its serial port");
		if (count < 0) {
			poll(&(struct pollfd){.fd = port, .events = POLLIN}, 1, (int)left);
			continue;
		}
		*matched = byte == line[*matched] ? *matched + 1 : byte == line[0];
		if (!line[*matched])
			return true;
	}
	return false;
}

/* A full buffer only means that the guest is not reading yet. */
static void offer(int port, const char *bytes, size_t length)
{
	if (send(port, bytes, length, MSG_NOSIGNAL) < 0 && errno != EAGAIN)
		die_errno("cannot write to the VM's serial port");
}

static void synchronise(int port, const char *line, long long deadline)
{
	static char filler[FILLER_BYTES];
	size_t matched = 0;

	memset(filler, '\n', sizeof(filler));
	offer(port, filler, 1);
	while (now_ms() < deadline) {
		offer(port, line, strlen(line));
		if (await_echo(port, line, &matched, now_ms() + REPEAT_MS))
			return;
		offer(port, filler, sizeof(filler));
	}
	die("the guest does not answer on its serial port");
}

static void request(int port, const char *line, long long deadline)
{
	size_t matched = 0;
	int wait_ms = (int)(deadline - now_ms());

	if (wait_ms <= 0 || poll(&(struct pollfd){.fd = port, .events = POLLOUT}, 1, wait_ms) <= 0 ||
	    !write_all(port, line, strlen(line)) || !await_echo(port, line, &matched, deadline))
		die("the guest stopped answering on its serial port");
}

int main(int argc, char **argv)
{
	if (argc != 4 || (strcmp(argv[1], "ssh") != 0 && strcmp(argv[1], "poweroff") != 0))
		die_usage("ssh|poweroff SOCKET SECONDS");

	/* The port takes one client at a time, so end with ssh and leave it free for the next. */
	if (prctl(PR_SET_PDEATHSIG, SIGTERM) < 0)
		die_errno("cannot follow its parent");

	long long deadline = now_ms() + 1000 * number_argument(argv[3], INT_MAX / 1000);
	unsigned long long nonce;
	char line[HANDSHAKE_LINE_MAX];
	struct timespec now;
	int port = unix_connect(argv[2], SOCK_STREAM | SOCK_NONBLOCK);

	if (port < 0)
		die_errno("cannot connect to %s", argv[2]);
	random_bytes(&nonce, sizeof(nonce));
	snprintf(line, sizeof(line), HANDSHAKE_SYNC "%016llx\n", nonce);
	synchronise(port, line, deadline);

	/* The leading newline ends a line that a full buffer cut short. */
	offer(port, "\n", 1);
	if (strcmp(argv[1], "poweroff") == 0) {
		snprintf(line, sizeof(line), HANDSHAKE_POWEROFF "%016llx\n", nonce);
		request(port, line, deadline);
		return 0;
	}
	clock_gettime(CLOCK_REALTIME, &now);
	snprintf(line, sizeof(line), HANDSHAKE_SSH "%016llx %lld\n", nonce,
	         now.tv_sec * 1000LL + now.tv_nsec / 1000000);
	request(port, line, deadline);
	/* With ProxyUseFdpass, ssh takes the socket over, and this process can end. */
	if (unix_send(STDOUT_FILENO, "", 1, port) < 0)
		die_errno("cannot pass the port to ssh");
	return 0;
}
