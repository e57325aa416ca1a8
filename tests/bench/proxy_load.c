/*
 * proxy_load serve          a server on port 9000: sends, or takes, as many bytes as a client names
 * proxy_load MEASURE ROUTE  one figure; ROUTE is "direct", a proxy's TCP port, or its Unix socket
 */
#include <arpa/inet.h>
#include <netinet/tcp.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#include "common/unix_socket.h"
#include "common/util.h"

#define SERVER_ADDRESS "203.0.113.5"
#define SERVER_PORT 9000
#define REQUEST "CONNECT bench.test:9000 HTTP/1.1\r\nHost: bench.test:9000\r\n\r\n"
#define BULK_BYTES (256LL << 20)
#define LATENCY_SAMPLES 301
#define RATE_CONNECTIONS 1000
#define THREADS 8

static const char *route;
static atomic_int connections_left = RATE_CONNECTIONS;
static _Thread_local char block[256 * 1024];

static double seconds(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

static void move(int fd, long long bytes, bool sending)
{
	while (bytes > 0) {
		size_t size = bytes < (long long)sizeof(block) ? (size_t)bytes : sizeof(block);
		ssize_t count = sending ? write(fd, block, size) : read(fd, block, size);

		if (count <= 0)
			die("a transfer broke off");
		bytes -= count;
	}
}

static int open_tcp(const char *host, long port, bool listening)
{
	struct sockaddr_in address = {AF_INET, htons((uint16_t)port), {inet_addr(host)}, {0}};
	int fd = socket(AF_INET, SOCK_STREAM, 0);

	setsockopt(fd, IPPROTO_TCP, TCP_NODELAY, &(int){1}, sizeof(int));
	if (listening
	            ? bind(fd, (struct sockaddr *)&address, sizeof(address)) < 0 || listen(fd, SOMAXCONN) < 0
	            : connect(fd, (struct sockaddr *)&address, sizeof(address)) < 0)
		die_errno("port %ld", port);
	return fd;
}

/* A negative count is an upload, which is acknowledged with one byte. */
static void *serve(void *listener)
{
	for (int fd; (fd = accept(*(int *)listener, NULL, NULL)) >= 0; close(fd)) {
		long long bytes;

		if (recv(fd, &bytes, sizeof(bytes), MSG_WAITALL) != sizeof(bytes))
			continue;
		move(fd, -bytes, false);
		move(fd, bytes < 0 ? 1 : bytes, true);
	}
	return NULL;
}

static int open_tunnel(void)
{
	char answer[1024] = "";
	size_t length = 0;

	if (strcmp(route, "direct") == 0)
		return open_tcp(SERVER_ADDRESS, SERVER_PORT, false);
	int fd = *route == '/' ? unix_connect(route, SOCK_STREAM)
	                       : open_tcp("127.0.0.1", strtol(route, NULL, 10), false);

	write_all(fd, REQUEST, strlen(REQUEST));
	for (ssize_t count; !strstr(answer, "\r\n\r\n"); length += (size_t)count)
		if ((count = read(fd, answer + length, sizeof(answer) - 1 - length)) <= 0)
			die("%s gave no answer", route);
	if (!strstr(answer, " 200 "))
		die("%s answered %s", route, answer);
	return fd;
}

static double transfer(long long bytes)
{
	double start = seconds();
	int fd = open_tunnel();

	write_all(fd, &bytes, sizeof(bytes));
	move(fd, -bytes, true);
	move(fd, bytes < 0 ? 1 : bytes, false);
	close(fd);
	return seconds() - start;
}

static void *connect_repeatedly(void *unused)
{
	while (connections_left-- > 0)
		transfer(1);
	return unused;
}

static double in_threads(void *(*work)(void *), void *argument)
{
	double start = seconds();
	pthread_t threads[THREADS];

	for (int index = 0; index < THREADS; index++)
		pthread_create(&threads[index], NULL, work, argument);
	for (int index = 0; index < THREADS; index++)
		pthread_join(threads[index], NULL);
	return seconds() - start;
}

static int ascending(const void *one, const void *other)
{
	return (*(const double *)one > *(const double *)other) -
	       (*(const double *)one < *(const double *)other);
}

static double median_latency(void)
{
	double samples[LATENCY_SAMPLES];

	for (int index = 0; index < LATENCY_SAMPLES; index++)
		samples[index] = transfer(1);
	qsort(samples, LATENCY_SAMPLES, sizeof(*samples), ascending);
	return samples[LATENCY_SAMPLES / 2];
}

int main(int count, char **arguments)
{
	const char *measure = count == 3 ? arguments[1] : "";

	route = arguments[count - 1];
	if (strcmp(route, "serve") == 0)
		in_threads(serve, &(int){open_tcp(SERVER_ADDRESS, SERVER_PORT, true)});
	else if (strcmp(measure, "download") == 0 || strcmp(measure, "upload") == 0)
		printf("%.0f\n", BULK_BYTES / 1e6 / transfer(*measure == 'd' ? BULK_BYTES : -BULK_BYTES));
	else if (strcmp(measure, "latency") == 0)
		printf("%.0f\n", median_latency() * 1e6);
	else if (strcmp(measure, "rate") == 0)
		printf("%.0f\n", RATE_CONNECTIONS / in_threads(connect_repeatedly, NULL));
	else
		die_usage("serve | download|upload|latency|rate ROUTE");
	return 0;
}
