/* A CGI's answer. */
#pragma once

#include <jansson.h>

/* For HEAD, since httpd passes on whatever a CGI prints: reply_head then ends the program. */
void reply_omit_body(void);
void reply_head(int status, const char *type);
void reply_bytes(int status, const char *type, const char *data, size_t length);
/* Takes the document. */
void reply_json(int status, json_t *document);
void reply_error(int status, const char *message);

/* A JSON string of any bytes: what is not UTF-8 becomes '?'. */
json_t *text_of(const char *data, size_t length);
/* The last bytes of a file, up to the limit and with a NUL after them. The caller frees them. */
char *read_tail(int fd, size_t limit, size_t *length);
