#include "common/unix_socket.h"

#include <errno.h>
#include <stdbool.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <unistd.h>

#include "common/util.h"

union descriptor_space {
	struct cmsghdr aligned;
	char bytes[CMSG_SPACE(sizeof(int))];
};

static int open_for(const char *path, int type, struct sockaddr_un *address)
{
	*address = (struct sockaddr_un){.sun_family = AF_UNIX};
	if (!*path || strlen(path) >= sizeof(address->sun_path)) {
		errno = *path ? ENAMETOOLONG : ENOENT;
		return -1;
	}
	memcpy(address->sun_path, path, strlen(path) + 1);
	return socket(AF_UNIX, type | SOCK_CLOEXEC, 0);
}

int unix_connect(const char *path, int type)
{
	struct sockaddr_un address;
	int fd = open_for(path, type, &address);

	if (fd >= 0 && connect(fd, (struct sockaddr *)&address, sizeof(address)) < 0)
		return close_and_fail(fd);
	return fd;
}

static bool is_stale_socket(const char *path, int type)
{
	struct stat status;

	if (lstat(path, &status) < 0 || !S_ISSOCK(status.st_mode))
		return false;
	int probe = unix_connect(path, type | SOCK_NONBLOCK);

	if (probe < 0)
		return errno == ECONNREFUSED;
	close(probe);
	return false;
}

int unix_listen(const char *path, int type)
{
	struct sockaddr_un address;
	int fd = open_for(path, type, &address);

	if (fd < 0)
		return -1;
	if (is_stale_socket(path, type))
		unlink(path);
	mode_t mask = umask(0177);
	int bound = bind(fd, (struct sockaddr *)&address, sizeof(address));

	umask(mask);
	return bound < 0 || listen(fd, SOMAXCONN) < 0 ? close_and_fail(fd) : fd;
}

ssize_t unix_send(int socket_fd, const void *data, size_t length, int fd)
{
	union descriptor_space space = {0};
	struct iovec part = {(void *)data, length};
	struct msghdr message = {.msg_iov = &part, .msg_iovlen = 1};

	if (fd >= 0) {
		message.msg_control = space.bytes;
		message.msg_controllen = sizeof(space.bytes);
		space.aligned.cmsg_level = SOL_SOCKET;
		space.aligned.cmsg_type = SCM_RIGHTS;
		space.aligned.cmsg_len = CMSG_LEN(sizeof(fd));
		memcpy(space.bytes + CMSG_LEN(0), &fd, sizeof(fd));
	}
	return TEMP_FAILURE_RETRY(sendmsg(socket_fd, &message, MSG_NOSIGNAL));
}

ssize_t unix_receive(int socket_fd, void *data, size_t size, int *fd)
{
	union descriptor_space space = {0};
	struct iovec part = {data, size};
	/* Without the padding there is room for just one descriptor, and the kernel closes any others. */
	struct msghdr message = {.msg_iov = &part,
	                         .msg_iovlen = 1,
	                         .msg_control = space.bytes,
	                         .msg_controllen = CMSG_LEN(sizeof(*fd))};
	ssize_t length = TEMP_FAILURE_RETRY(recvmsg(socket_fd, &message, MSG_CMSG_CLOEXEC));

	*fd = -1;
	if (length >= 0 && space.aligned.cmsg_level == SOL_SOCKET && space.aligned.cmsg_type == SCM_RIGHTS &&
	    space.aligned.cmsg_len == CMSG_LEN(sizeof(*fd)))
		memcpy(fd, space.bytes + CMSG_LEN(0), sizeof(*fd));
	return length;
}
