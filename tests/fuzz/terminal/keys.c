/* Nothing inside a bracketed paste is a key, and no input leaves the real key unheard for good. */
#include "terminal/keys.h"

#include <assert.h>
#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static bool feed(struct keys *keys, const char *text, long long now)
{
	return keys_take(keys, (const uint8_t *)text, strlen(text), now) == KEY_PASTE;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct keys typed = {0}, pasted = {0};
	bool may_end_paste = memmem(data, size, "201", 3);
	long long now = 0;

	if (keys_take(&typed, data, size, now) == KEY_PASTE)
		assert(memchr(data, 026, size) || memmem(data, size, "118", 3) ||
		       memmem(data, size, "86", 2));
	assert(feed(&typed, "\026", KEYS_SILENCE_MS));

	feed(&pasted, "\033[200~", now);
	for (size_t at = 0; at < size; at++) {
		now += KEYS_BURST_MS;
		bool asks = keys_take(&pasted, data + at, 1, now) == KEY_PASTE;

		assert(!asks || may_end_paste);
	}
	return 0;
}
