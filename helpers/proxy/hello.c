#include "proxy/hello.h"

#include <string.h>

enum {
	FIRST_RECORD_TYPE = 20,
	HANDSHAKE_RECORD = 22,
	LAST_RECORD_TYPE = 26,
	SSL2_MARK = 0x80,
	CLIENT_HELLO = 1,
	VERSION_SIZE = 2,
	RANDOM_SIZE = 32,
	SERVER_NAME_EXTENSION = 0,
	HOST_NAME = 0,
};

struct span {
	const uint8_t *data;
	size_t length;
};

static bool take(struct span *from, size_t length, struct span *part)
{
	if (length > from->length)
		return false;
	*part = (struct span){from->data, length};
	from->data += length;
	from->length -= length;
	return true;
}

static bool take_number(struct span *from, size_t size, size_t *number)
{
	struct span bytes;

	if (!take(from, size, &bytes))
		return false;
	*number = 0;
	for (size_t at = 0; at < size; at++)
		*number = *number << 8 | bytes.data[at];
	return true;
}

/* A part that follows its own length. */
static bool take_counted(struct span *from, size_t size, struct span *part)
{
	size_t length;

	return take_number(from, size, &length) && take(from, length, part);
}

/* Exactly one name is accepted: given two, the server might use the one that we did not check. */
static bool parse_name_list(struct span extension, struct endpoint *name)
{
	struct span list, text;
	size_t type;

	return take_counted(&extension, 2, &list) && extension.length == 0 && take_number(&list, 1, &type) &&
	       type == HOST_NAME && take_counted(&list, 2, &text) && list.length == 0 &&
	       endpoint_parse(name, (const char *)text.data, text.length);
}

static enum hello parse_hello(struct span hello, struct endpoint *name)
{
	struct span unused, extensions = {0}, extension;
	enum hello result = HELLO_UNNAMED;
	size_t type;

	/* After the random bytes: the session, the ciphers and the compression methods. */
	if (!take(&hello, VERSION_SIZE + RANDOM_SIZE, &unused) || !take_counted(&hello, 1, &unused) ||
	    !take_counted(&hello, 2, &unused) || !take_counted(&hello, 1, &unused))
		return HELLO_MALFORMED;
	if (hello.length > 0 && (!take_counted(&hello, 2, &extensions) || hello.length > 0))
		return HELLO_MALFORMED;
	while (extensions.length > 0) {
		if (!take_number(&extensions, 2, &type) || !take_counted(&extensions, 2, &extension))
			return HELLO_MALFORMED;
		if (type != SERVER_NAME_EXTENSION)
			continue;
		if (result == HELLO_NAMED || !parse_name_list(extension, name))
			return HELLO_MALFORMED;
		result = HELLO_NAMED;
	}
	return result;
}

enum hello hello_server_name(const uint8_t *data, size_t length, struct endpoint *name)
{
	struct span input = {data, length < HELLO_LIMIT ? length : HELLO_LIMIT}, unused, record, hello;
	uint8_t joined[HELLO_LIMIT];
	size_t joined_length = 0, type;

	if (length > 0 && (*data < FIRST_RECORD_TYPE || *data > LAST_RECORD_TYPE) && *data < SSL2_MARK)
		return HELLO_NOT_TLS;
	while (take_number(&input, 1, &type)) {
		/* A server may skip another kind of record, and then read a hello that we never saw. */
		if (type != HANDSHAKE_RECORD)
			return HELLO_MALFORMED;
		if (!take(&input, VERSION_SIZE, &unused) || !take_counted(&input, 2, &record))
			break;
		memcpy(joined + joined_length, record.data, record.length);
		joined_length += record.length;
		struct span message = {joined, joined_length};

		if (record.length == 0 || !take_number(&message, 1, &type) || type != CLIENT_HELLO)
			return HELLO_MALFORMED;
		if (take_counted(&message, 3, &hello))
			return message.length > 0 ? HELLO_MALFORMED : parse_hello(hello, name);
	}
	return length < HELLO_LIMIT ? HELLO_INCOMPLETE : HELLO_MALFORMED;
}
