/* TCP sockets on 127.0.0.1, at ports that the kernel chooses. Include it after cmocka.h. */
#pragma once

#include <unistd.h>

#include "common/socket.h"

/* So that a test that goes wrong fails, and does not hang. */
#define PATIENCE_SECONDS 30

static inline int listen_anywhere(uint16_t *port)
{
	int listener = tcp_listen((struct in_addr){htonl(INADDR_LOOPBACK)}, 0);
	struct sockaddr_in own = {0};

	assert_int_equal(getsockname(listener, (struct sockaddr *)&own, &(socklen_t){sizeof(own)}), 0);
	*port = ntohs(own.sin_port);
	return listener;
}

static inline void tcp_pair(int ends[2])
{
	uint16_t port;
	int listener = listen_anywhere(&port);

	ends[0] = tcp_connect_loopback(port, PATIENCE_SECONDS);
	ends[1] = socket_await_client(listener, NULL, PATIENCE_SECONDS * 1000);
	assert_true(ends[0] >= 0 && ends[1] >= 0);
	close(listener);
}
