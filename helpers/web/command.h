/* Running aibox for a request. */
#pragma once

#include "web/request.h"

#define COMMAND_WORD_LIMIT (CALL_WORD_LIMIT + 3)
/* {"answer": ..., "warnings": [...]}. A wrapper, since an array can take no new member. */
#define WARNED_TYPE "application/vnd.aibox+json"
#define RESULT_LIMIT ((size_t)32 * 1024 * 1024)

/* Fills argv, and ends it with NULL. */
void command_words(const char *argv[COMMAND_WORD_LIMIT], const struct session *session,
                   const struct call *call);
/* Runs it to its end, and replies with what it printed. WARNED_TYPE in `accept` adds its warnings. */
void command_answer(const struct session *session, const struct route *route, const struct call *call,
                    const char *accept);
