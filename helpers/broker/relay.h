/* The provider's reply on its way to the guest: counted, with the key masked, and never delayed. */
#pragma once

#include <curl/curl.h>

#include "broker/keeper.h"
#include "broker/meter.h"

struct relay {
	CURL *curl;
	int client;
	const char *key;
	/* Read to the end even when the guest has left, since the token count comes last. */
	bool must_count;
	/* Set for an API that is no model's: it chooses the reply's headers, and may set `unchunked`. */
	void (*print_headers)(FILE *out, struct relay *relay);
	void *context;

	long status; /* 0 until the reply's head is whole. */
	bool began, client_left, unchunked;
	struct meter meter;
	size_t pending_length;
	char pending[KEY_SIZE + CURL_MAX_WRITE_SIZE];
};

/* The caller fills in the first group of fields, zeroes the rest, and has set the request's options. */
CURLcode relay_run(struct relay *relay);
/* Marks the reply as whole. Without this the guest sees that it was cut short. */
void relay_end(struct relay *relay);
bool relay_client_left(int client);
