/* The input is a stored baseline. A damaged one must be refused, and a whole one must be usable. */
#include "guard/baseline.h"

#include <assert.h>
#include <err.h>
#include <fcntl.h>
#include <setjmp.h>
#include <stdint.h>
#include <stdlib.h>
#include <unistd.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static jmp_buf refused;

/* Takes the place of libc's, with which die() would exit. */
void errx(int status, const char *format, ...)
{
	(void)status;
	(void)format;
	longjmp(refused, 1);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	static struct baseline baseline;
	char folder[] = "/tmp/aibox-fuzz.XXXXXX";
	int start = open(".", O_PATH | O_CLOEXEC);

	if (!mkdtemp(folder) || chdir(folder) < 0)
		abort();
	store_write("baseline", (const char *)data, size, false);
	if (setjmp(refused) == 0) {
		baseline_load(&baseline);
		for (size_t index = 0; index < baseline.states.count; index++) {
			const struct state *state = &baseline.states.at[index];

			assert(states_find(&baseline.states, state->path) == state &&
			       state->kind < KIND_COUNT);
		}
	}
	baseline_free(&baseline);
	if (unlink("baseline") < 0 || fchdir(start) < 0 || rmdir(folder) < 0)
		abort();
	close(start);
	return 0;
}
