#include "common/socket.h"

#include <errno.h>
#include <netinet/tcp.h>
#include <unistd.h>

#include "common/util.h"

#define ACCEPT_RETRY_MS 50
#define LINGER_MS 2000

int tcp_listen(struct in_addr address, uint16_t port)
{
	struct sockaddr_in own = {.sin_family = AF_INET, .sin_port = htons(port), .sin_addr = address};
	int fd = socket(AF_INET, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);

	if (fd >= 0 && (!socket_enable(fd, SOL_SOCKET, SO_REUSEADDR) ||
	                bind(fd, (struct sockaddr *)&own, sizeof(own)) < 0 || listen(fd, SOMAXCONN) < 0))
		return close_and_fail(fd);
	return fd;
}

int tcp_connect_loopback(uint16_t port, int seconds)
{
	struct sockaddr_in peer = {
		.sin_family = AF_INET, .sin_port = htons(port), .sin_addr = {htonl(INADDR_LOOPBACK)}};
	int fd = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);

	if (fd < 0)
		return -1;
	socket_set_timeout(fd, SO_RCVTIMEO, seconds);
	socket_set_timeout(fd, SO_SNDTIMEO, seconds);
	socket_enable(fd, IPPROTO_TCP, TCP_NODELAY);
	return connect(fd, (struct sockaddr *)&peer, sizeof(peer)) < 0 ? close_and_fail(fd) : fd;
}

int socket_accept(int listener, int flags)
{
	int client = accept4(listener, NULL, NULL, flags | SOCK_CLOEXEC);

	if (client >= 0 || errno == EAGAIN || errno == EINTR || errno == ECONNABORTED)
		return client;
	/* This is no listener, so trying again cannot help. */
	if (errno == EBADF || errno == ENOTSOCK || errno == EINVAL)
		die_errno("cannot accept a connection");
	poll(NULL, 0, ACCEPT_RETRY_MS);
	return -1;
}

int socket_await_client(int listener, struct pollfd *other, int timeout_ms)
{
	struct pollfd waits[] = {{listener, POLLIN, 0}, {.fd = -1}};

	if (other)
		waits[1] = *other;
	if (poll(waits, COUNT_OF(waits), timeout_ms) < 0 && errno != EINTR)
		die_errno("cannot wait for a connection");
	if (other)
		other->revents = waits[1].revents;
	return waits[0].revents && !waits[1].revents ? socket_accept(listener, 0) : -1;
}

bool socket_enable(int fd, int level, int option)
{
	return setsockopt(fd, level, option, &(int){1}, sizeof(int)) == 0;
}

void socket_set_timeout(int fd, int option, int seconds)
{
	setsockopt(fd, SOL_SOCKET, option, &(struct timeval){.tv_sec = seconds}, sizeof(struct timeval));
}

bool socket_receive_all(int fd, void *data, size_t length)
{
	return TEMP_FAILURE_RETRY(recv(fd, data, length, MSG_WAITALL)) == (ssize_t)length;
}

void socket_abort(int fd)
{
	setsockopt(fd, SOL_SOCKET, SO_LINGER, &(struct linger){.l_onoff = 1}, sizeof(struct linger));
}

void socket_linger(int fd)
{
	long long deadline = now_ms() + LINGER_MS, left;
	char unread[4096];

	shutdown(fd, SHUT_WR);
	while ((left = deadline - now_ms()) > 0 && poll(&(struct pollfd){fd, POLLIN, 0}, 1, (int)left) > 0)
		if (recv(fd, unread, sizeof(unread), 0) <= 0)
			break;
}
