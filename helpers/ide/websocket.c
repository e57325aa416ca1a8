#include "ide/websocket.h"

#include <errno.h>
#include <resolv.h>
#include <sha1.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

#include "common/util.h"

enum { CONTINUATION = 0, TEXT = 1, CLOSE = 8, PING = 9, PONG = 10 };
enum { FINAL = 0x80, RESERVED = 0x70, OPCODE = 0x0f, CONTROL = 0x08 };
enum { MASKED = 0x80, LENGTH = 0x7f, LENGTH_IN_2 = 126, LENGTH_IN_8 = 127, MASK_SIZE = 4 };

void websocket_make_key(char key[WEBSOCKET_KEY_SIZE])
{
	uint8_t nonce[16];

	random_bytes(nonce, sizeof(nonce));
	b64_ntop(nonce, sizeof(nonce), key, WEBSOCKET_KEY_SIZE);
}

void websocket_answer(const char *key, char answer[WEBSOCKET_ANSWER_SIZE])
{
	char *text = xasprintf("%s258EAFA5-E914-47DA-95CA-C5AB0DC85B11", key);
	uint8_t digest[SHA1_DIGEST_LENGTH];
	SHA1_CTX hash;

	SHA1Init(&hash);
	SHA1Update(&hash, (const uint8_t *)text, strlen(text));
	SHA1Final(digest, &hash);
	b64_ntop(digest, sizeof(digest), answer, WEBSOCKET_ANSWER_SIZE);
	free(text);
}

static void send_frame(struct websocket *socket, uint8_t opcode, const uint8_t *payload, size_t length)
{
	uint8_t *frame = xcalloc(sizeof(socket->head) + length, 1), mask[MASK_SIZE] = {0};
	size_t used = 0, extra = length < LENGTH_IN_2 ? 0 : length <= UINT16_MAX ? 2 : 8;

	frame[used++] = FINAL | opcode;
	frame[used++] = extra == 0 ? (uint8_t)length : extra == 2 ? LENGTH_IN_2 : LENGTH_IN_8;
	while (extra-- > 0)
		frame[used++] = (uint8_t)(length >> 8 * extra);
	if (socket->is_client) {
		frame[1] |= MASKED;
		random_bytes(mask, MASK_SIZE);
		memcpy(frame + used, mask, MASK_SIZE);
		used += MASK_SIZE;
	}
	for (size_t index = 0; index < length; index++)
		frame[used++] = payload[index] ^ mask[index % MASK_SIZE];
	if (!write_all(socket->fd, frame, used))
		shutdown(socket->fd, SHUT_RDWR);
	free(frame);
}

void websocket_send(struct websocket *socket, const char *message)
{
	send_frame(socket, TEXT, (const uint8_t *)message, strlen(message));
}

static size_t extra_length_bytes(const uint8_t *head)
{
	return (head[1] & LENGTH) == LENGTH_IN_2 ? 2 : (head[1] & LENGTH) == LENGTH_IN_8 ? 8 : 0;
}

static bool head_is_whole(const struct websocket *socket)
{
	return socket->head_length ==
	       2 + extra_length_bytes(socket->head) + (socket->head[1] & MASKED ? MASK_SIZE : 0);
}

/* Returns what is wrong with the frame, or NULL. */
static const char *begin_frame(struct websocket *socket)
{
	const uint8_t *head = socket->head;
	int opcode = head[0] & OPCODE;
	size_t extra = extra_length_bytes(head);
	uint64_t length = extra ? 0 : head[1] & LENGTH;

	for (size_t index = 0; index < extra; index++)
		length = length << 8 | head[2 + index];
	if (head[0] & RESERVED || !(head[1] & MASKED) != socket->is_client)
		return "a frame with the wrong flags";
	if (opcode & CONTROL) {
		if (opcode > PONG || !(head[0] & FINAL) || length > sizeof(socket->control))
			return "a bad control frame";
	} else if (opcode != (socket->in_message ? CONTINUATION : TEXT)) {
		return "a frame that is not text, or is out of order";
	} else if (length > WEBSOCKET_MESSAGE_LIMIT - socket->message_length) {
		return "a message over the limit of 16 MiB";
	} else {
		socket->in_message = true;
		socket->message = xreallocarray(socket->message, socket->message_length + length, 1);
	}
	socket->frame_length = length;
	socket->frame_done = 0;
	socket->in_payload = true;
	return NULL;
}

static void take_payload_byte(struct websocket *socket, uint8_t byte)
{
	if (socket->head[1] & MASKED)
		byte ^= socket->head[socket->head_length - MASK_SIZE + socket->frame_done % MASK_SIZE];
	if (socket->head[0] & CONTROL)
		socket->control[socket->frame_done] = byte;
	else
		socket->message[socket->message_length++] = (char)byte;
	socket->frame_done++;
}

static void forget_message(struct websocket *socket)
{
	free(socket->message);
	socket->message = NULL;
	socket->message_length = 0;
	socket->in_message = false;
}

static bool end_frame(struct websocket *socket, websocket_visitor *visit, void *context)
{
	int opcode = socket->head[0] & OPCODE;

	socket->in_payload = false;
	socket->head_length = 0;
	if (opcode == PING) {
		send_frame(socket, PONG, socket->control, socket->frame_length);
	} else if (opcode == CLOSE) {
		send_frame(socket, CLOSE, NULL, 0);
	} else if (opcode != PONG && socket->head[0] & FINAL) {
		visit(context, socket->message, socket->message_length);
		forget_message(socket);
	}
	return opcode != CLOSE;
}

bool websocket_feed(struct websocket *socket, const uint8_t *data, size_t length, websocket_visitor *visit,
                    void *context)
{
	for (size_t index = 0; index < length; index++) {
		if (socket->in_payload) {
			take_payload_byte(socket, data[index]);
		} else {
			socket->head[socket->head_length++] = data[index];
			if (head_is_whole(socket) && (socket->fault = begin_frame(socket)))
				return false;
		}
		if (socket->in_payload && socket->frame_done == socket->frame_length &&
		    !end_frame(socket, visit, context))
			return false;
	}
	return true;
}

bool websocket_read(struct websocket *socket, websocket_visitor *visit, void *context)
{
	uint8_t data[64 * 1024];
	ssize_t length = TEMP_FAILURE_RETRY(read(socket->fd, data, sizeof(data)));

	return length > 0 && websocket_feed(socket, data, (size_t)length, visit, context);
}

void websocket_close(struct websocket *socket)
{
	forget_message(socket);
	if (socket->fd >= 0)
		close(socket->fd);
	*socket = (struct websocket){.fd = -1};
}
