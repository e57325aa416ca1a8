/* WebSocket (RFC 6455) with text messages and no extension. Neither peer is trusted. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define WEBSOCKET_MESSAGE_LIMIT ((size_t)16 * 1024 * 1024)
#define WEBSOCKET_KEY_SIZE 25
#define WEBSOCKET_ANSWER_SIZE 29

/* The values of Sec-WebSocket-Key and Sec-WebSocket-Accept. */
void websocket_make_key(char key[WEBSOCKET_KEY_SIZE]);
void websocket_answer(const char *key, char answer[WEBSOCKET_ANSWER_SIZE]);

struct websocket {
	int fd;
	bool is_client;
	const char *fault; /* how the peer broke the protocol, once it has */

	/* The decoder's own. */
	uint8_t head[14], control[125];
	size_t head_length, frame_length, frame_done;
	bool in_payload, in_message;
	char *message;
	size_t message_length;
};

typedef void websocket_visitor(void *context, const char *message, size_t length);

/* Take the next bytes, in pieces of any size. Answers pings. False means that the connection is over. */
bool websocket_feed(struct websocket *socket, const uint8_t *data, size_t length, websocket_visitor *visit,
                    void *context);
/* The same with one read. */
bool websocket_read(struct websocket *socket, websocket_visitor *visit, void *context);
/* After a failure the descriptor is shut down, so that the next read ends the connection. */
void websocket_send(struct websocket *socket, const char *message);
void websocket_close(struct websocket *socket);
