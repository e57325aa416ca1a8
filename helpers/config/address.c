#include "config/address.h"

#include "common/number.h"
#include "config/fault.h"
#include "config/pool.h"
#include "config/words.h"

#include <arpa/inet.h>
#include <idn2.h>
#include <string.h>

enum { HOST_MAX = 253, LABEL_MAX = 63, GUEST_SSH_PORT = 22, FIRST_DOOR_PORT = 3128, LAST_DOOR_PORT = 3132 };

enum reach { REACH_OTHER, REACH_LOOPBACK, REACH_LINK_LOCAL };

struct url {
	const char *scheme, *user; /* NULL where absent */
	const char *host, *path;
	long port; /* 0 where absent */
	bool wildcard, numeric;
	enum reach reach;
};

static void set_ipv4(struct url *url, struct in_addr address)
{
	uint32_t bits = ntohl(address.s_addr);

	if (bits >> 24 == 0)
		fault("%s is no address to connect to; for a port of the host, write 127.0.0.1:PORT",
		      shown(url->host));
	if (bits >> 24 == 127)
		url->reach = REACH_LOOPBACK;
	if (bits >> 16 == 0xa9fe)
		url->reach = REACH_LINK_LOCAL;
	url->host = inet_ntop(AF_INET, &address, pool_alloc(INET_ADDRSTRLEN), INET_ADDRSTRLEN);
	url->numeric = true;
}

static void set_ipv6(struct url *url)
{
	struct in6_addr address;
	char text[INET6_ADDRSTRLEN];

	if (inet_pton(AF_INET6, url->host, &address) != 1 || IN6_IS_ADDR_UNSPECIFIED(&address))
		fault("%s is not a host, host:port or IPv6 address", shown(url->host));
	if (IN6_IS_ADDR_V4MAPPED(&address)) {
		set_ipv4(url, (struct in_addr){address.s6_addr32[3]});
		return;
	}
	if (IN6_IS_ADDR_LOOPBACK(&address))
		url->reach = REACH_LOOPBACK;
	if (IN6_IS_ADDR_LINKLOCAL(&address))
		url->reach = REACH_LINK_LOCAL;
	url->host = pool_format("[%s]", inet_ntop(AF_INET6, &address, text, sizeof(text)));
	url->numeric = true;
}

static const char *ascii_name(const char *name)
{
	const char *next = name;
	uint8_t *converted;

	while (*next && !(*next & 0x80))
		next++;
	if (!*next)
		return lower_case(name);
	int status = idn2_lookup_u8((const uint8_t *)name, &converted, IDN2_NFC_INPUT | IDN2_NONTRANSITIONAL);

	if (status != IDN2_OK)
		fault("%s is not a host name: %s", shown(name), idn2_strerror(status));
	name = lower_case((const char *)converted);
	idn2_free(converted);
	return name;
}

static bool is_host_name(const char *name)
{
	if (!made_of(name, SMALL_LETTERS DIGITS "-_.") || strlen(name) > HOST_MAX)
		return false;
	for (;; name++) {
		size_t length = strcspn(name, ".");

		if (length == 0 || length > LABEL_MAX || *name == '-' || name[length - 1] == '-')
			return false;
		name += length;
		if (!*name)
			return true;
	}
}

static void set_name(struct url *url)
{
	const char *name = ascii_name(url->host);
	size_t length = strlen(name);
	struct in_addr address;

	name = pool_copy(name, length - (length > 0 && name[length - 1] == '.'));
	if (strcmp(name, "*") == 0)
		fault("'*' is not a rule; to allow every public host, set network to open");
	if (*name == '.' && is_host_name(name + 1))
		fault("%s starts with a dot; did you mean '*%s'?", shown(name), name);
	url->wildcard = strncmp(name, "*.", 2) == 0;
	if (!is_host_name(url->wildcard ? name + 2 : name))
		fault("%s is not a host name such as example.org or *.example.org", shown(url->host));
	url->host = name;
	const char *dot = strrchr(name, '.'), *last = dot ? dot + 1 : name;

	if (strcmp(last, "localhost") == 0) {
		if (dot)
			fault("%s is this host; write localhost:PORT", shown(name));
		set_ipv4(url, (struct in_addr){htonl(INADDR_LOOPBACK)});
	} else if (made_of(last, DIGITS) ||
	           (strncmp(last, "0x", 2) == 0 && made_of(last + 2, DIGITS "abcdef"))) {
		if (!inet_aton(name, &address))
			fault("%s is not an IPv4 address", shown(name));
		set_ipv4(url, address);
	}
}

static void set_port(struct url *url, const char *text)
{
	url->port = number_parse(text, UINT16_MAX);
	if (url->port < 1)
		fault("%s is not a port: use 1 to 65535", shown(text));
}

static void set_host_and_port(struct url *url, const char *text)
{
	const char *colon = strchr(text, ':'), *bracket = strchr(text, ']');

	if (*text == '[' && bracket && (!bracket[1] || bracket[1] == ':')) {
		url->host = pool_copy(text + 1, (size_t)(bracket - text) - 1);
		colon = bracket[1] ? bracket + 1 : NULL;
		set_ipv6(url);
	} else if (colon != strrchr(text, ':')) {
		url->host = text;
		colon = NULL;
		set_ipv6(url);
	} else {
		url->host = pool_copy(text, strcspn(text, ":"));
		set_name(url);
	}
	if (colon)
		set_port(url, colon + 1);
}

/* Its error messages never quote the URL's user name or password. */
static struct url parse_url(const char *text)
{
	struct url url = {0};
	size_t length = strspn(text, LETTERS DIGITS "+");

	if (length > 0 && strncmp(text + length, "://", 3) == 0) {
		url.scheme = lower_case(pool_copy(text, length));
		text += length + 3;
	}
	length = strcspn(text, "/?#");
	url.path = text + length;
	const char *at = memrchr(text, '@', length);

	if (strchr(url.path, '@') && (at || (url.scheme && memchr(text, ':', length))))
		fault("an '@' follows the host; in a password, write '/' as %%2F, '?' as %%3F and '#' as "
		      "%%23");
	if (at) {
		url.user = pool_copy(text, (size_t)(at - text));
		text = at + 1;
	}
	set_host_and_port(&url, pool_copy(text, (size_t)(url.path - text)));
	return url;
}

static const char *host_and_port(const struct url *url)
{
	return url->port ? pool_format("%s:%ld", url->host, url->port) : url->host;
}

static long scheme_port(const char *scheme)
{
	static const struct {
		const char *schemes;
		long port;
	} known[] = {{"http,ws", 80}, {"https,wss", 443}, {"ssh", 22}, {"git", 9418}};

	for (size_t i = 0; i < COUNT_OF(known); i++)
		if (is_choice(scheme, known[i].schemes))
			return known[i].port;
	return 0;
}

static struct url parse_rule(const char *text)
{
	struct url url = parse_url(text);

	if (url.user)
		fault("a rule cannot hold a user name or password; give only the host: %s",
		      host_and_port(&url));
	if (!url.scheme && url.numeric && *url.path && made_of(url.path + 1, DIGITS))
		fault("%s is a range of addresses; a rule names one", shown(text));
	if (strchr(url.path, ' '))
		fault("%s holds a space; put commas between rules", shown(text));
	if (!url.scheme)
		return url;
	long usual = scheme_port(url.scheme);

	if (!url.port && !usual)
		fault("%s names no port; write %s:PORT", shown(text), url.host);
	if (!url.port)
		url.port = usual;
	if (url.port == usual && (usual == 80 || usual == 443) && url.reach != REACH_LOOPBACK)
		url.port = 0;
	return url;
}

static bool is_preset(const char *text)
{
	return strncasecmp(text, "preset:", strlen("preset:")) == 0;
}

const char *read_rule(const struct field *field, const char *text)
{
	(void)field;
	if (is_preset(text)) {
		const char *name = lower_case(clean_text(strchr(text, ':') + 1));

		if (!is_choice(name, host.presets))
			fault("unknown preset %s; %s", shown(name), suggestion(name, host.presets));
		return pool_format("preset:%s", name);
	}
	struct url url = parse_rule(text);

	if (url.reach == REACH_LOOPBACK && !url.port)
		fault("a rule for this host needs a port, as in %s:11434", url.host);
	if (url.reach == REACH_LOOPBACK &&
	    (url.port == GUEST_SSH_PORT || (url.port >= FIRST_DOOR_PORT && url.port <= LAST_DOOR_PORT)))
		fault("port %ld is taken in the guest, as are %d and %d to %d; use another port of the host",
		      url.port, GUEST_SSH_PORT, FIRST_DOOR_PORT, LAST_DOOR_PORT);
	return host_and_port(&url);
}

const char *read_private_rule(const struct field *field, const char *text)
{
	(void)field;
	if (is_preset(text))
		fault("a private rule names one exact host, not a preset");
	struct url url = parse_rule(text);

	if (url.wildcard)
		fault("a private rule names one exact host, not a wildcard");
	if (url.reach != REACH_OTHER)
		fault("a private rule cannot name a loopback or link-local address");
	return host_and_port(&url);
}

static struct url parse_web_url(const char *text)
{
	struct url url = parse_url(text);

	if (!url.scheme || !is_choice(url.scheme, "http,https") || url.wildcard)
		fault("give a URL that starts with https:// or http:// and names one host");
	if (*url.path && !made_of(url.path, LETTERS DIGITS "/._~%+:=-"))
		fault("the URL's path cannot hold a query, spaces or such punctuation");
	return url;
}

static const char *base_url(const struct url *url)
{
	size_t length = strlen(url->path);

	if (url->user)
		fault("this URL cannot hold a user name or password");
	while (length > 0 && url->path[length - 1] == '/')
		length--;
	return pool_format("%s://%s%.*s", url->scheme, host_and_port(url), (int)length, url->path);
}

const char *read_upstream(const struct field *field, const char *text)
{
	struct url url = parse_web_url(text);

	(void)field;
	if (strcmp(url.scheme, "https") != 0 && url.reach != REACH_LOOPBACK)
		fault("http:// would send the key in the clear; use https://, or http:// on 127.0.0.1");
	return base_url(&url);
}

const char *read_endpoint(const struct field *field, const char *text)
{
	return pool_format("%s%s", read_upstream(field, text), text[strlen(text) - 1] == '/' ? "/" : "");
}

const char *read_mirror(const struct field *field, const char *text)
{
	struct url url = parse_web_url(text);

	(void)field;
	return base_url(&url);
}

const char *read_proxy(const struct field *field, const char *text)
{
	(void)field;
	if (strcasecmp(text, "none") == 0)
		return "none";
	struct url url = parse_web_url(strstr(text, "://") ? text : pool_format("http://%s", text));

	if (*url.path && strcmp(url.path, "/") != 0)
		fault("a proxy's URL has no path; write it like http://proxy.example.org:8080");
	return pool_format("%s://%s%s%s", url.scheme, url.user ? url.user : "", url.user ? "@" : "",
	                   host_and_port(&url));
}

const char *read_remote(const struct field *field, const char *text)
{
	(void)field;
	if (strcmp(hide_password(text), text) != 0)
		fault("a remote cannot hold a password; git's own credentials on the host are used");
	if (!made_of(text, LETTERS DIGITS "/._~%+:@[]-") || *text == '-')
		fault("%s is not a remote such as github.com/ada/app", shown(text));
	return text;
}

const char *hide_password(const char *url)
{
	const char *scheme_end = strstr(url, "://"), *user = scheme_end ? scheme_end + 3 : url;
	const char *at = strrchr(user, '@'), *colon = strchr(user, ':');

	return at && colon && colon < at ? pool_format("%.*s:***%s", (int)(colon - url), url, at) : url;
}
