#include "share-client/queue.h"

#include <errno.h>
#include <linux/virtio_config.h>
#include <linux/virtio_ring.h>
#include <poll.h>
#include <stdatomic.h>
#include <stdint.h>
#include <string.h>
#include <sys/eventfd.h>
#include <sys/mman.h>
#include <unistd.h>

#include "common/socket.h"
#include "common/unix_socket.h"
#include "common/util.h"

#define WAIT_MS 30000
#define CONNECT_STEP_MS 2
#define RING_ENTRIES 4
/* Queue 0 is for urgent requests. */
#define REQUEST_QUEUE 1ULL

/* From QEMU's docs/interop/vhost-user.rst. */
enum message {
	GET_FEATURES = 1,
	SET_FEATURES = 2,
	SET_OWNER = 3,
	SET_MEM_TABLE = 5,
	SET_VRING_NUM = 8,
	SET_VRING_ADDR = 9,
	SET_VRING_BASE = 10,
	SET_VRING_KICK = 12,
	SET_VRING_CALL = 13,
};
#define PROTOCOL_VERSION 1

/* All the memory of the pretended guest. An address in it is an offset. */
static struct memory {
	struct vring_desc descriptors[RING_ENTRIES];
	_Alignas(64) struct {
		uint16_t flags, index, ring[RING_ENTRIES];
	} available;
	_Alignas(64) volatile struct {
		uint16_t flags, index;
		uint32_t ring[2 * RING_ENTRIES];
	} used;
	_Alignas(4096) char request[QUEUE_MESSAGE_BYTES];
	char reply[QUEUE_MESSAGE_BYTES];
} * memory;

static int daemon_socket, kick, call;

static void send_message(enum message message, const uint64_t *words, size_t count, int fd)
{
	const uint32_t head[] = {message, PROTOCOL_VERSION, (uint32_t)(count * sizeof(*words))};
	char bytes[sizeof(head) + 8 * sizeof(*words)];

	memcpy(mempcpy(bytes, head, sizeof(head)), words, head[2]);
	if (unix_send(daemon_socket, bytes, sizeof(head) + head[2], fd) < 0)
		die_errno("cannot reach the daemon");
}

#define SEND(message, fd, ...)                                                                               \
	send_message(message, (const uint64_t[]){__VA_ARGS__}, COUNT_OF(((const uint64_t[]){__VA_ARGS__})),  \
	             fd)

/* The reply shows that the daemon has dealt with every earlier message. */
static void ask_features(void)
{
	char reply[3 * sizeof(uint32_t) + sizeof(uint64_t)];

	socket_set_timeout(daemon_socket, SO_RCVTIMEO, WAIT_MS / 1000);
	send_message(GET_FEATURES, &(uint64_t){0}, 0, -1);
	if (!socket_receive_all(daemon_socket, reply, sizeof(reply)))
		die("the daemon does not answer");
}

static void await_socket(const char *path)
{
	long long deadline = now_ms() + WAIT_MS;

	while ((daemon_socket = unix_connect(path, SOCK_STREAM | SOCK_CLOEXEC)) < 0) {
		if ((errno != ENOENT && errno != ECONNREFUSED) || now_ms() > deadline)
			die_errno("cannot reach the daemon");
		poll(NULL, 0, CONNECT_STEP_MS);
	}
}

void queue_connect(const char *socket_path)
{
	int shared = memfd_create("guest", MFD_CLOEXEC);

	kick = eventfd(0, EFD_CLOEXEC);
	call = eventfd(0, EFD_CLOEXEC);
	if (shared < 0 || kick < 0 || call < 0 || ftruncate(shared, sizeof(*memory)) < 0 ||
	    (memory = mmap(NULL, sizeof(*memory), PROT_READ | PROT_WRITE, MAP_SHARED, shared, 0)) ==
	            MAP_FAILED)
		die_errno("cannot make the queue");
	await_socket(socket_path);
	send_message(SET_OWNER, &(uint64_t){0}, 0, -1);
	ask_features();
	SEND(SET_FEATURES, -1, 1ULL << VIRTIO_F_VERSION_1);
	SEND(SET_MEM_TABLE, shared, 1, 0, sizeof(*memory), (uintptr_t)memory, 0);
	SEND(SET_VRING_NUM, -1, REQUEST_QUEUE | (uint64_t)RING_ENTRIES << 32);
	SEND(SET_VRING_BASE, -1, REQUEST_QUEUE);
	SEND(SET_VRING_ADDR, -1, REQUEST_QUEUE, (uintptr_t)memory->descriptors, (uintptr_t)&memory->used,
	     (uintptr_t)&memory->available, 0);
	SEND(SET_VRING_CALL, call, REQUEST_QUEUE);
	SEND(SET_VRING_KICK, kick, REQUEST_QUEUE);
	ask_features();
}

const void *queue_ask(const void *request, size_t length, size_t reply_length)
{
	struct pollfd events[] = {{.fd = call, .events = POLLIN}, {.fd = daemon_socket, .events = POLLIN}};
	eventfd_t count;

	memcpy(memory->request, request, length);
	memory->descriptors[0] =
		(struct vring_desc){offsetof(struct memory, request), (uint32_t)length, VRING_DESC_F_NEXT, 1};
	memory->descriptors[1] = (struct vring_desc){offsetof(struct memory, reply), (uint32_t)reply_length,
	                                             VRING_DESC_F_WRITE, 0};
	atomic_thread_fence(memory_order_seq_cst);
	memory->available.index++;
	eventfd_write(kick, 1);
	while (memory->used.index != memory->available.index)
		if (poll(events, COUNT_OF(events), WAIT_MS) <= 0 || events[1].revents ||
		    eventfd_read(call, &count) < 0)
			die("the daemon does not answer");
	atomic_thread_fence(memory_order_seq_cst);
	return memory->reply;
}
