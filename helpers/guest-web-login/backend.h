/* The server behind the web login: starting it, and passing requests on. */
#pragma once

#include "common/http.h"

struct backend {
	const char *address;      /* a port on 127.0.0.1, or the path of a Unix socket */
	const char *running_mark; /* a folder that exists for as long as the server's process does */
	char **start_command;
};

/* Connects, after starting the server if need be. Returns -1 if it ends, or never listens. */
int backend_connect(const struct backend *backend);

/* Sends the request's head and body. A server on a port also gets the authorization, as it may ask too. */
bool backend_send(const struct backend *backend, int server, const struct http_head *request,
                  struct http_reader *reader, const char *authorization);
