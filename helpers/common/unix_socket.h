/* Unix sockets by path, and descriptors sent over them. Each returns -1 with errno set on failure. */
#pragma once

#include <sys/socket.h>

/*
 * Listen at path, with mode 0600. The type is as for socket(2), flags included. A socket left by a
 * dead process is replaced; a live one, or any other file, gives EADDRINUSE. Changes the umask
 * for a moment, so call it before starting threads.
 */
int unix_listen(const char *path, int type);
int unix_connect(const char *path, int type);

/* One message with at most one descriptor; -1 stands for none. */
ssize_t unix_send(int socket_fd, const void *data, size_t length, int fd);
ssize_t unix_receive(int socket_fd, void *data, size_t size, int *fd);
