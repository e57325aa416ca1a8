#include "guest-net/resolver.h"

#include <netinet/in.h>
#include <netinet/ip.h>
#include <netinet/udp.h>
#include <sys/socket.h>

#include "common/socket.h"
#include "common/util.h"
#include "guest-net/addresses.h"
#include "guest-net/dns.h"

#define IDLE_SECONDS 10
#define MAX_STREAM_QUERY 4096

void resolver_serve_datagram(struct names *names, int receiver, int raw_sender)
{
	uint8_t query[DNS_SIZE];
	struct sockaddr_in client = {0};
	socklen_t size = sizeof(client);
	ssize_t got =
		recvfrom(receiver, query, sizeof(query), MSG_DONTWAIT, (struct sockaddr *)&client, &size);
	struct {
		struct iphdr ip;
		struct udphdr udp;
		uint8_t reply[DNS_SIZE];
	} packet;
	size_t length = got > 0 ? dns_answer(names, query, (size_t)got, packet.reply) : 0;

	if (length == 0)
		return;
	length += sizeof(packet.udp);
	/* The kernel fills in the IP length and checksum, and UDP over IPv4 needs no checksum. */
	packet.ip = (struct iphdr){.version = IPVERSION,
	                           .ihl = sizeof(packet.ip) / 4,
	                           .ttl = IPDEFTTL,
	                           .protocol = IPPROTO_UDP,
	                           .saddr = htonl(RESOLVER_ADDRESS),
	                           .daddr = client.sin_addr.s_addr};
	packet.udp = (struct udphdr){
		.source = htons(DNS_PORT), .dest = client.sin_port, .len = htons((uint16_t)length)};
	sendto(raw_sender, &packet, sizeof(packet.ip) + length, MSG_DONTWAIT, (struct sockaddr *)&client,
	       size);
}

void resolver_serve_stream(struct names *names, int client)
{
	uint8_t query[MAX_STREAM_QUERY];
	struct {
		uint16_t length;
		uint8_t reply[DNS_SIZE];
	} frame;

	socket_set_timeout(client, SO_RCVTIMEO, IDLE_SECONDS);
	socket_set_timeout(client, SO_SNDTIMEO, IDLE_SECONDS);
	while (socket_receive_all(client, &frame.length, sizeof(frame.length))) {
		size_t length = ntohs(frame.length);

		if (length == 0 || length > sizeof(query) || !socket_receive_all(client, query, length))
			return;
		length = dns_answer(names, query, length, frame.reply);
		frame.length = htons((uint16_t)length);
		if (length == 0 || !write_all(client, &frame, sizeof(frame.length) + length))
			return;
	}
}
