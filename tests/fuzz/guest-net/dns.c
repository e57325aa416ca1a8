#include <assert.h>
#include <string.h>
#include <sys/mman.h>

#include "guest-net/dns.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	static struct names *names;
	uint8_t reply[DNS_SIZE], again[DNS_SIZE];

	if (!names)
		names = names_open(memfd_create("names", MFD_CLOEXEC));

	size_t length = dns_answer(names, data, size, reply);

	if (length == 0)
		return 0;
	assert(memcmp(reply, data, 2) == 0);
	assert(dns_answer(names, data, size, again) == length && memcmp(reply, again, length) == 0);
	/* A reply is never answered, so two resolvers cannot keep each other busy. */
	assert(dns_answer(names, reply, length, again) == 0);
	return 0;
}
