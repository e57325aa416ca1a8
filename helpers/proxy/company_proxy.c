#include "proxy/company_proxy.h"

#include <resolv.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "common/number.h"
#include "common/percent.h"
#include "common/util.h"

#define SEPARATORS ", "

/* The text is USER[:PASSWORD] as a URL spells it. False if that is too long. */
static bool set_authorization(struct company_proxy *company_proxy, const char *text, const char *end)
{
	int spelled = (int)(end - text);
	char *plain = xasprintf("%.*s%s", spelled, text, memchr(text, ':', (size_t)spelled) ? "" : ":");
	char encoded[CREDENTIALS_LIMIT / 3 * 4 + 1];
	size_t length = percent_decode(plain);
	bool fits = length < CREDENTIALS_LIMIT &&
	            b64_ntop((uint8_t *)plain, length, encoded, sizeof(encoded)) > 0;

	if (fits)
		snprintf(company_proxy->authorization, sizeof(company_proxy->authorization),
		         "Proxy-Authorization: Basic %s\r\n", encoded);
	free(plain);
	return fits;
}

void company_proxy_parse(struct company_proxy *company_proxy, const char *url)
{
	static const char scheme[] = "http://";

	*company_proxy = (struct company_proxy){.kind = COMPANY_PROXY_UNUSABLE};
	if (strncasecmp(url, scheme, strlen(scheme)) != 0)
		return;
	url += strlen(scheme);
	const char *at = strrchr(url, '@'), *host = at ? at + 1 : url;

	if ((at && !set_authorization(company_proxy, url, at)) ||
	    !endpoint_parse(&company_proxy->endpoint, host, strcspn(host, "/")))
		return;
	if (!company_proxy->endpoint.port)
		company_proxy->endpoint.port = HTTP_PORT;
	company_proxy->kind = COMPANY_PROXY_HTTP;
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
	size_t digits = range ? strspn(range, DIGITS) : 0;
	long long bits = digits ? number_parse_bytes(range, digits, 128 - skipped) : 128 - skipped;

	return bits >= 0 && address_within(&target->address, &named.address, (unsigned)(skipped + bits));
}

bool company_proxy_is_bypassed(const char *list, const struct endpoint *target)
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
