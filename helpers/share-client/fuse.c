#include "share-client/fuse.h"

#include <errno.h>
#include <string.h>

#include "common/util.h"
#include "share-client/queue.h"

/* The guest's "agent", which is the only user in the daemon's sandbox. */
#define GUEST_USER 1000
/* The oldest version of the protocol that virtiofs has. */
#define PROTOCOL_MINOR 31
#define REPLY_BYTES 4096

static char message[QUEUE_MESSAGE_BYTES];

static size_t add(size_t at, const void *data, size_t length)
{
	if (length > sizeof(message) - at)
		die("a request is too long");
	if (length > 0)
		memcpy(message + at, data, length);
	return at + length;
}

struct reply fuse_send(struct request request)
{
	static uint64_t sent;
	size_t length = add(sizeof(struct fuse_in_header), request.arguments, request.length);
	size_t room =
		sizeof(struct fuse_out_header) + (request.reply_length ? request.reply_length : REPLY_BYTES);

	for (size_t i = 0; i < COUNT_OF(request.names) && request.names[i]; i++)
		length = add(length, request.names[i], strlen(request.names[i]) + 1);
	if (request.text)
		length = add(length, request.text, strlen(request.text));
	add(0,
	    &(struct fuse_in_header){.len = (uint32_t)length,
	                             .opcode = request.opcode,
	                             .unique = ++sent,
	                             .nodeid = request.node,
	                             .uid = GUEST_USER,
	                             .gid = GUEST_USER},
	    sizeof(struct fuse_in_header));

	const struct fuse_out_header *head = queue_ask(message, length, room);

	if (head->unique != sent || head->len < sizeof(*head) || head->len > room)
		die("the daemon's reply makes no sense");
	return (struct reply){-head->error, head + 1, head->len - sizeof(*head)};
}

void fuse_start(void)
{
	errno = fuse_send((struct request){FUSE_INIT,
	                                   ARGUMENTS(fuse_init_in, FUSE_KERNEL_VERSION, PROTOCOL_MINOR,
	                                             .flags = FUSE_ATOMIC_O_TRUNC | FUSE_HANDLE_KILLPRIV_V2)})
	                .error;
	if (errno)
		die_errno("the daemon does not start");
}
