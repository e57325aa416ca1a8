/* The first byte picks a kind of watched file, and the rest is its content. */
#include "guard/meaning.h"

#include <assert.h>
#include <stdint.h>
#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static void check_target(void *context, const char *target, enum kind kind)
{
	assert(strlen(target) <= *(const size_t *)context && kinds[kind].unseen);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct meaning meaning = {.refer = check_target, .context = &size};

	if (size == 0)
		return 0;
	enum kind kind = data[0] % KIND_COUNT;

	meaning_read(&meaning, kind, "/share/.git/worktrees/a/commondir", (const char *)data + 1, size - 1);
	/* What raises an alarm is also listed, and what is listed is safe to print. */
	assert(meaning.alarm.length == 0 || meaning.listed.length > 0);
	assert(strlen(meaning.listed.data) == meaning.listed.length &&
	       !strpbrk(meaning.listed.data, "\033\r"));
	/* The parsers see a C string where git may not, so a NUL must never make a file harmless. */
	assert(meaning.listed.length > 0 || kind == KIND_GIT_COMMONDIR || kind == KIND_PACKAGE ||
	       kind == KIND_AGENT_SETTINGS || !memchr(data + 1, '\0', size - 1));
	meaning_free(&meaning);
	return 0;
}
