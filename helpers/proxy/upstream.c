#include "proxy/upstream.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "common/number.h"

#define SEPARATORS ", "

static void append_base64(char *out, const uint8_t *data, size_t length)
{
	static const char digits[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";

	out += strlen(out);
	for (size_t at = 0; at < length; at += 3) {
		uint32_t group = 0;

		for (size_t byte = 0; byte < 3; byte++)
			group = group << 8 | (at + byte < length ? data[at + byte] : 0);
		for (size_t digit = 0; digit < 4; digit++)
			*out++ = (char)(at + digit <= length ? digits[group >> (18 - 6 * digit) & 63] : '=');
	}
	memcpy(out, "\r\n", sizeof("\r\n"));
}

static bool set_authorization(struct upstream *upstream, const char *text, const char *end)
{
	uint8_t plain[CREDENTIALS_LIMIT];
	size_t length = 0;
	bool has_password = memchr(text, ':', (size_t)(end - text));

	while (text < end) {
		if (length == sizeof(plain) - 1)
			return false;
		bool escaped = *text == '%' && isxdigit((uint8_t)text[1]) && isxdigit((uint8_t)text[2]);

		plain[length++] =
			(uint8_t)(escaped ? strtol((char[]){text[1], text[2], 0}, NULL, 16) : *text);
		text += escaped ? 3 : 1;
	}
	if (!has_password)
		plain[length++] = ':';
	snprintf(upstream->authorization, sizeof(upstream->authorization), "Proxy-Authorization: Basic ");
	append_base64(upstream->authorization, plain, length);
	return true;
}

void upstream_parse(struct upstream *upstream, const char *url)
{
	static const char scheme[] = "http://";

	*upstream = (struct upstream){.kind = UPSTREAM_UNUSABLE};
	if (strncasecmp(url, scheme, strlen(scheme)) != 0)
		return;
	url += strlen(scheme);
	const char *at = strrchr(url, '@'), *host = at ? at + 1 : url;

	if ((at && !set_authorization(upstream, url, at)) ||
	    !endpoint_parse(&upstream->endpoint, host, strcspn(host, "/")))
		return;
	if (!upstream->endpoint.port)
		upstream->endpoint.port = HTTP_PORT;
	upstream->kind = UPSTREAM_HTTP;
}

/* An entry is "*", a domain with all under it, an address or a range, and may have a port. */
static bool entry_matches(char *entry, const struct endpoint *target)
{
	char bracketed[ENDPOINT_TEXT_SIZE + 2];
	struct endpoint named;

	if (strcmp(entry, "*") == 0)
		return true;
	const char *host = strsep(&entry, "/"), *range = entry;

	host += strspn(host, "*.");
	if (*host != '[' && strchr(host, ':') != strrchr(host, ':')) {
		snprintf(bracketed, sizeof(bracketed), "[%s]", host);
		host = bracketed;
	}
	if (!endpoint_parse(&named, host, strlen(host)) || named.numeric != target->numeric ||
	    (named.port && named.port != target->port))
		return false;
	if (!named.numeric)
		return strcmp(target->host, named.host) == 0 || name_is_under(target->host, named.host);
	int skipped = IN6_IS_ADDR_V4MAPPED(&named.address) ? 96 : 0;
	size_t digits = range ? strspn(range, "0123456789") : 0;
	long long bits = digits ? number_parse_bytes(range, digits, 128 - skipped) : 128 - skipped;

	return bits >= 0 && address_within(&target->address, &named.address, (unsigned)(skipped + bits));
}

bool upstream_is_bypassed(const char *list, const struct endpoint *target)
{
	while (*(list += strspn(list, SEPARATORS))) {
		char entry[ENDPOINT_TEXT_SIZE] = "";
		size_t length = strcspn(list, SEPARATORS);

		if (length < sizeof(entry) && entry_matches(memcpy(entry, list, length), target))
			return true;
		list += length;
	}
	return false;
}
