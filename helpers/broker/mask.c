#include "broker/mask.h"

#include <ctype.h>
#include <string.h>

size_t mask_key(char *data, size_t length, const char *key)
{
	size_t key_length = strlen(key), ready = length;

	if (key_length < MASK_SHORTEST_KEY)
		return length;
	for (char *at = data; (at = memmem(at, length - (size_t)(at - data), key, key_length));
	     at += key_length)
		memset(at, '*', key_length);
	/* Any last word waits, even one unlike the key, or the delay would reveal the key's letters. */
	while (ready > 0 && length - ready < key_length - 1 && isgraph((unsigned char)data[ready - 1]))
		ready--;
	return ready;
}
