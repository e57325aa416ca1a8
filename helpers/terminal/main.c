/*
 * Stands between a guest's session and the user's terminal.
 *
 *   output -- COMMAND...                       filters those of stdout and stderr that are terminals
 *   session [SOCKET SENDER...] -- COMMAND...   also carries the keys. After Ctrl+V, SENDER answers
 *                                              the first connection to SOCKET
 *   reset                                      tidies the terminal after a session that was cut off
 */
#include <string.h>
#include <unistd.h>

#include "common/util.h"
#include "terminal/keyboard.h"
#include "terminal/relay.h"

int main(int count, char **words)
{
	struct offer offer = {.listener = -1};
	int dashes = 2;

	if (count == 2 && strcmp(words[1], "reset") == 0) {
		terminal_reset_modes(STDOUT_FILENO);
		return 0;
	}
	while (dashes < count && strcmp(words[dashes], "--") != 0)
		dashes++;
	bool has_command = dashes + 1 < count;
	bool is_session = has_command && strcmp(words[1], "session") == 0 && dashes != 3;

	if (!is_session && !(has_command && strcmp(words[1], "output") == 0 && dashes == 2))
		die_usage("output -- COMMAND... | session [SOCKET SENDER...] -- COMMAND... | reset");
	words[dashes] = NULL;
	if (dashes > 2) {
		offer.path = words[2];
		offer.sender = words + 3;
	}
	return relay_run(words + dashes + 1, is_session && isatty(STDIN_FILENO), &offer);
}
