#include "web/reply.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "common/utf8.h"
#include "common/util.h"

static const char security_headers[] =
	"Content-Security-Policy: default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; "
	"connect-src 'self'; worker-src 'none'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'; "
	"require-trusted-types-for 'script'\r\n"
	"X-Frame-Options: DENY\r\n"
	"X-Content-Type-Options: nosniff\r\n"
	"Cross-Origin-Opener-Policy: same-origin\r\n"
	"Cross-Origin-Resource-Policy: same-origin\r\n"
	"Referrer-Policy: same-origin\r\n"
	"Cache-Control: no-store\r\n"
	"Connection: close\r\n";

static bool omits_body;

void reply_omit_body(void)
{
	omits_body = true;
}

/* httpd heeds "Status:" only as the very first bytes. */
void reply_head(int status, const char *type)
{
	printf("Status: %d %s\r\nContent-Type: %s\r\n%s%s\r\n", status, status < 400 ? "OK" : "Refused", type,
	       status == 401 ? "WWW-Authenticate: Bearer\r\n" : "", security_headers);
	if (omits_body)
		exit(0);
}

void reply_bytes(int status, const char *type, const char *data, size_t length)
{
	reply_head(status, type);
	fwrite(data, 1, length, stdout);
	fflush(stdout);
}

void reply_json(int status, json_t *document)
{
	reply_head(status, "application/json");
	json_dumpf(document, stdout, JSON_COMPACT);
	putchar('\n');
	fflush(stdout);
	json_decref(document);
}

void reply_error(int status, const char *message)
{
	reply_json(status, json_pack("{so}", "error", text_of(message, strlen(message))));
}

json_t *text_of(const char *data, size_t length)
{
	char *clean = memcpy(xcalloc(length, 1), data, length);

	for (size_t at = 0, size; at < length; at += size) {
		uint32_t code;

		size = utf8_decode((const unsigned char *)clean + at, length - at, &code);
		if (size == 0 || code == 0) {
			clean[at] = '?';
			size = 1;
		}
	}
	json_t *text = json_stringn(clean, length);

	free(clean);
	return text;
}

char *read_tail(int fd, size_t limit, size_t *length)
{
	struct stat file;
	size_t size = fstat(fd, &file) == 0 ? (size_t)file.st_size : 0, wanted = size < limit ? size : limit;
	char *data = xcalloc(wanted + 1, 1);
	ssize_t count = pread(fd, data, wanted, (off_t)(size - wanted));

	*length = count < 0 ? 0 : (size_t)count;
	return data;
}
