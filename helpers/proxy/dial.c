#include "proxy/dial.h"

#include <errno.h>
#include <netdb.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <resolv.h>
#include <string.h>
#include <unistd.h>

#include "common/socket.h"
#include "common/util.h"

#define CONNECT_MS 30000
/* How long an address has to itself before the next is tried too (RFC 8305). */
#define HEAD_START_MS 250
#define KEEPALIVE_IDLE_SECONDS 120

/* A search domain would make the name resolved differ from the name matched. */
static void set_domain_search(bool wanted)
{
	if (res_init() == 0 && !wanted)
		_res.options &= ~(unsigned long)(RES_DNSRCH | RES_DEFNAMES);
}

/* Returns NULL, or the cause of failure. */
static const char *resolve(const struct endpoint *endpoint, bool company_name, struct places *places)
{
	struct addrinfo hints = {.ai_socktype = SOCK_STREAM}, *found;

	*places = (struct places){0};
	if (endpoint->numeric) {
		places->list[places->count++].address = endpoint->address;
		return NULL;
	}
	set_domain_search(company_name || !strchr(endpoint->host, '.'));
	int status = getaddrinfo(endpoint->host, NULL, &hints, &found);

	if (status != 0)
		return gai_strerror(status);
	for (const struct addrinfo *next = found; next && places->count < PLACE_LIMIT; next = next->ai_next)
		places->count += address_from_socket(&places->list[places->count].address, next->ai_addr);
	freeaddrinfo(found);
	return places->count > 0 ? NULL : gai_strerror(EAI_NONAME);
}

struct verdict dial_find_places(const struct connection *connection, const struct verdict *by_name,
                                struct places *places)
{
	struct verdict verdict = *by_name;
	struct ifaddrs *interfaces;
	struct places found;

	places->count = 0;
	if (connection->route.kind == COMPANY_PROXY_UNUSABLE)
		return verdict_of(FAILED, "the company proxy must be an http:// URL; see upstream-proxy");
	if (connection->route.kind != COMPANY_PROXY_NONE && !connection->target.numeric)
		return verdict;
	const char *cause = resolve(&connection->target, by_name->private, &found);

	if (cause)
		return verdict_of(FAILED, "%s", cause);
	/* The host's addresses are listed each time, since a laptop changes networks. */
	if (getifaddrs(&interfaces) < 0)
		return verdict_of(FAILED, "cannot list the host's own addresses: %s", strerror(errno));
	for (struct place *place = found.list; place < found.list + found.count; place++) {
		place->reach = reach_of(&place->address, interfaces);
		struct verdict by_place = connection_judge(connection, place);

		if (by_place.reason == ALLOWED)
			places->list[places->count++] = *place;
		else if (verdict.reason == ALLOWED || by_place.reason < verdict.reason)
			verdict = by_place;
	}
	freeifaddrs(interfaces);
	return places->count > 0 ? *by_name : verdict;
}

/* Alternates IPv4 and IPv6, so that a network where one is broken costs a single head start. */
static void alternate_families(struct places *places)
{
	for (size_t at = 1; at < places->count; at++) {
		bool last_was_ipv4 = IN6_IS_ADDR_V4MAPPED(&places->list[at - 1].address);

		for (size_t other = at; other < places->count; other++) {
			struct place place = places->list[other];

			if (IN6_IS_ADDR_V4MAPPED(&place.address) == last_was_ipv4)
				continue;
			places->list[other] = places->list[at];
			places->list[at] = place;
			break;
		}
	}
}

static int start_connecting(const struct in6_addr *address, uint16_t port, int *cause)
{
	struct sockaddr_in ipv4 = {AF_INET, htons(port), {address->s6_addr32[3]}, {0}};
	struct sockaddr_in6 ipv6 = {.sin6_family = AF_INET6, .sin6_port = htons(port), .sin6_addr = *address};
	bool is_ipv4 = IN6_IS_ADDR_V4MAPPED(address);
	int fd = socket(is_ipv4 ? AF_INET : AF_INET6, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
	const struct sockaddr *peer = is_ipv4 ? (struct sockaddr *)&ipv4 : (struct sockaddr *)&ipv6;

	if (fd >= 0 &&
	    (connect(fd, peer, is_ipv4 ? sizeof(ipv4) : sizeof(ipv6)) == 0 || errno == EINPROGRESS))
		return fd;
	*cause = errno;
	if (fd >= 0)
		close(fd);
	return -1;
}

struct race {
	struct pollfd waits[1 + PLACE_LIMIT]; /* the guest, for a hang-up, then one for each attempt */
	size_t started, running;
	int cause;
};

/* The index of an attempt that has connected, or -1. Those that failed are closed. */
static int race_winner(struct race *race)
{
	for (size_t index = 0; index < race->started; index++) {
		struct pollfd *attempt = &race->waits[1 + index];

		if (attempt->revents == POLLOUT)
			return (int)index;
		if (!attempt->revents)
			continue;
		getsockopt(attempt->fd, SOL_SOCKET, SO_ERROR, &race->cause,
		           &(socklen_t){sizeof(race->cause)});
		close(attempt->fd);
		attempt->fd = -1;
		race->running--;
	}
	return -1;
}

/* Returns the socket and sets *winner, or returns -1 with errno set. */
static int connect_to_first(int client, const struct places *places, uint16_t port, int *winner)
{
	struct race race = {.waits = {{.fd = client}}, .cause = ECONNRESET};
	long long deadline = now_ms() + CONNECT_MS;

	*winner = -1;
	while (*winner < 0 && !race.waits[0].revents && (race.running > 0 || race.started < places->count)) {
		if (race.started < places->count) {
			int fd = start_connecting(&places->list[race.started].address, port, &race.cause);

			race.waits[++race.started] = (struct pollfd){.fd = fd, .events = POLLOUT};
			if (fd < 0)
				continue;
			race.running++;
		}
		long long left = deadline - now_ms();

		if (left <= 0) {
			race.cause = ETIMEDOUT;
			break;
		}
		if (poll(race.waits, 1 + race.started,
		         race.started < places->count ? HEAD_START_MS : (int)left) > 0)
			*winner = race_winner(&race);
	}
	for (int index = 0; index < (int)race.started; index++)
		if (index != *winner && race.waits[1 + index].fd >= 0)
			close(race.waits[1 + index].fd);
	errno = race.cause;
	return *winner < 0 ? -1 : race.waits[1 + *winner].fd;
}

/* A stream may be silent for any time, so only keep-alives show that a server has gone. */
static void tune(int server)
{
	socket_enable(server, IPPROTO_TCP, TCP_NODELAY);
	setsockopt(server, IPPROTO_TCP, TCP_KEEPIDLE, &(int){KEEPALIVE_IDLE_SECONDS}, sizeof(int));
	socket_enable(server, SOL_SOCKET, SO_KEEPALIVE);
}

struct verdict dial(struct connection *connection, const struct verdict *by_name)
{
	const struct endpoint *proxy = &connection->route.endpoint;
	bool direct = connection->route.kind == COMPANY_PROXY_NONE;
	struct places places, proxy_places, *hop = direct ? &places : &proxy_places;
	struct verdict verdict = dial_find_places(connection, by_name, &places);
	int winner;

	if (verdict.reason != ALLOWED)
		return verdict;
	const char *cause = direct ? NULL : resolve(proxy, true, &proxy_places);

	if (cause)
		return verdict_of(FAILED, "the company proxy: %s", cause);
	alternate_families(hop);
	int server = connect_to_first(connection->client, hop, direct ? connection->target.port : proxy->port,
	                              &winner);

	if (server < 0)
		return verdict_of(FAILED, "%s%s", direct ? "" : "the company proxy: ", strerror(errno));
	tune(server);
	return connection_attach(connection, server,
	                         places.count > 0 ? &places.list[direct ? winner : 0] : NULL);
}
