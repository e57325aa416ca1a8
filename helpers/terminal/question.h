/*
 * Putting a question to the user in the middle of a session. The guest's output is stopped meanwhile, so
 * that it cannot draw over what the user is agreeing to.
 */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <sys/types.h>

#include "terminal/ask.h"

/* How the asker ends. With any other status it has shown nothing, and the guest gets the keys. */
enum { QUESTION_TOOK_KEYS = 0, QUESTION_LEFT_KEYS = 3 };

struct question {
	/* Gets the subject as stdin, the session's pty as descriptor 3, and the terminal as 4. */
	char **asker;
	struct ask *ask; /* NULL for a session with no asker */
	pid_t process, stopped_pump;
};

void question_prepare(struct question *question, char **asker);
/* About what the guest asked for last. False if there is nothing. */
bool question_about_ask(struct question *question, pid_t output_pump, int pty);
/* About pasted bytes that may be a dropped file's path. */
void question_about_drop(struct question *question, pid_t output_pump, int pty, const void *bytes,
                         size_t length);
void question_ended(struct question *question);

/* For the asker: reads stdin, and is true for a press of Ctrl+Y. */
bool question_await_yes(void);
