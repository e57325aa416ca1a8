/* The server name in a TLS ClientHello, which comes from the guest. Nothing is decrypted. */
#pragma once

#include "proxy/endpoint.h"

#define HELLO_LIMIT 16384

enum hello {
	HELLO_INCOMPLETE,
	HELLO_NOT_TLS, /* no TLS server would go on after these bytes */
	HELLO_MALFORMED,
	HELLO_UNNAMED,
	HELLO_NAMED,
};

/* The data is all that the client has sent so far. The hello may be spread over many records. */
enum hello hello_server_name(const uint8_t *data, size_t length, struct endpoint *name);
