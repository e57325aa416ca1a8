#include "guest-net/dns.h"

#include <arpa/nameser.h>
#include <ctype.h>
#include <netinet/in.h>
#include <string.h>
#include <unistd.h>

#define FLAG_REPLY 0x80
#define FLAG_OPCODE 0x78
#define FLAG_AUTHORITATIVE 0x04
#define FLAG_RECURSION_DESIRED 0x01
#define FLAG_RECURSION_AVAILABLE 0x80
#define TTL_SECONDS 60

struct question {
	char name[NAME_SIZE];
	unsigned type, class;
	size_t end;
};

static unsigned get16(const uint8_t *bytes)
{
	return (unsigned)bytes[0] << 8 | bytes[1];
}

/* A dot or NUL inside a label would make it read as another name, so it becomes a byte that no name has. */
static char name_character(uint8_t byte)
{
	return (char)(byte == '.' || byte == '\0' ? '?' : tolower(byte));
}

static bool parse_question(const uint8_t *query, size_t length, struct question *question)
{
	size_t at = NS_HFIXEDSZ, used = 0;

	if (get16(query + 4) != 1)
		return false;
	while (at < length && query[at] != 0) {
		size_t label = query[at++];

		if (label > NS_MAXLABEL || label > length - at || used + (used > 0) + label >= NAME_SIZE)
			return false;
		if (used > 0)
			question->name[used++] = '.';
		while (label-- > 0)
			question->name[used++] = name_character(query[at++]);
	}
	question->name[used] = '\0';
	question->end = at + 1 + NS_QFIXEDSZ;
	if (question->end > length)
		return false;
	question->type = get16(query + at + 1);
	question->class = get16(query + at + 3);
	return true;
}

static bool has_top_level(const char *name, const char *label)
{
	const char *dot = strrchr(name, '.');

	return strcmp(dot ? dot + 1 : name, label) == 0;
}

static bool is_own_name(const char *name)
{
	char own[NAME_SIZE];

	return gethostname(own, sizeof(own)) == 0 && strcasecmp(name, own) == 0;
}

static size_t add_address(uint8_t *reply, size_t length, uint32_t address)
{
	/* It opens with a pointer to the name in the question. */
	static const uint8_t record[] = {0xc0, NS_HFIXEDSZ, 0, ns_t_a,      0, ns_c_in,
	                                 0,    0,           0, TTL_SECONDS, 0, 4};
	uint32_t wire = htonl(address);

	reply[7] = 1;
	memcpy(reply + length, record, sizeof(record));
	memcpy(reply + length + sizeof(record), &wire, sizeof(wire));
	return length + sizeof(record) + sizeof(wire);
}

static size_t with_error(uint8_t *reply, size_t length, uint8_t code)
{
	reply[3] |= code;
	return length;
}

size_t dns_answer(struct names *names, const uint8_t *query, size_t length, uint8_t reply[DNS_SIZE])
{
	struct question question;

	if (length < NS_HFIXEDSZ || (query[2] & FLAG_REPLY))
		return 0;
	memset(reply, 0, NS_HFIXEDSZ);
	memcpy(reply, query, 2);
	reply[2] = FLAG_REPLY | FLAG_AUTHORITATIVE | (query[2] & (FLAG_OPCODE | FLAG_RECURSION_DESIRED));
	reply[3] = FLAG_RECURSION_AVAILABLE;
	if (query[2] & FLAG_OPCODE)
		return with_error(reply, NS_HFIXEDSZ, ns_r_notimpl);
	if (!parse_question(query, length, &question))
		return with_error(reply, NS_HFIXEDSZ, ns_r_formerr);

	reply[5] = 1;
	memcpy(reply + NS_HFIXEDSZ, query + NS_HFIXEDSZ, question.end - NS_HFIXEDSZ);
	if (question.name[0] == '\0')
		return question.end;
	/* RFC 6761 fixes the meaning of .invalid and .localhost. */
	if (!name_is_plain(question.name) || has_top_level(question.name, "invalid"))
		return with_error(reply, question.end, ns_r_nxdomain);
	if (question.type != ns_t_a || question.class != ns_c_in)
		return question.end;
	if (has_top_level(question.name, "localhost") || is_own_name(question.name))
		return add_address(reply, question.end, INADDR_LOOPBACK);
	return add_address(reply, question.end, names_address_for(names, question.name));
}
