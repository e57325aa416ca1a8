/*
 * Stands between a guest's session and the user's terminal.
 *
 *   output -- COMMAND...                       filters those of stdout and stderr that are terminals
 *   session [SOCKET SENDER... [--asker ASKER...]] -- COMMAND...
 *                                              also carries the keys. After Ctrl+V, SENDER answers
 *                                              the first connection to SOCKET. question.h has ASKER
 *   await-yes                                  succeeds if the user's next key is Ctrl+Y
 *   reset                                      tidies the terminal after a session that was cut off
 */
#include <string.h>
#include <unistd.h>

#include "common/util.h"
#include "terminal/keyboard.h"
#include "terminal/question.h"
#include "terminal/relay.h"

int main(int count, char **words)
{
	struct offer offer = {.listener = -1};
	char **asker = NULL;
	int dashes = 2;

	if (count == 2 && strcmp(words[1], "await-yes") == 0)
		return !question_await_yes();
	if (count == 2 && strcmp(words[1], "reset") == 0) {
		terminal_reset_modes(STDOUT_FILENO);
		return 0;
	}
	while (dashes < count && strcmp(words[dashes], "--") != 0)
		dashes++;
	bool has_command = dashes + 1 < count;
	bool is_session = has_command && strcmp(words[1], "session") == 0 && dashes != 3;

	if (!is_session && !(has_command && strcmp(words[1], "output") == 0 && dashes == 2))
		die_usage("output -- COMMAND... | session [SOCKET SENDER... [--asker ASKER...]] -- "
		          "COMMAND... | await-yes | reset");
	words[dashes] = NULL;
	if (dashes > 2) {
		offer.path = words[2];
		offer.sender = words + 3;
	}
	for (int index = 4; index + 1 < dashes && !asker; index++) {
		if (strcmp(words[index], "--asker") == 0) {
			words[index] = NULL;
			asker = words + index + 1;
		}
	}
	return relay_run(words + dashes + 1, is_session && isatty(STDIN_FILENO), &offer, asker);
}
