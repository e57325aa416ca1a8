/* A virtio queue to a virtiofsd, set up by the vhost-user protocol as QEMU would. Failure is fatal. */
#pragma once

#include <stddef.h>

#define QUEUE_MESSAGE_BYTES (64 << 10)

/* Waits for the socket, since the daemon may still be starting. */
void queue_connect(const char *socket_path);
/* Sends one FUSE request. The reply lasts until the next call. */
const void *queue_ask(const void *request, size_t length, size_t reply_length);
