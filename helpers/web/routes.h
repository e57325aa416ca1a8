/* All that the console can ask of aibox. */
#pragma once

#include <stdbool.h>

#define ROUTE_WORD_LIMIT 20

enum route_kind {
	ROUTE_JSON,   /* runs the command, and answers with what it printed */
	ROUTE_TEXT,   /* the same, as {"text": ...} */
	ROUTE_JOB,    /* starts the command, and answers with the job */
	ROUTE_REPORT, /* a job whose stdout is a JSON result */
	ROUTE_LOGIN,
	ROUTE_SESSION,
	ROUTE_WATCH,
	ROUTE_JOB_LIST,
	ROUTE_JOB_SHOW,
	ROUTE_JOB_CANCEL,
	ROUTE_JOB_DISMISS,
};

/*
 * The words of a command are literal, or begin with a sign and name a field of the request:
 *
 *   $name         the field's text          ?name   the same, if the field is there
 *   =--option     that option and the text of the field "option", if it is there
 *   ~--option     the same for a folder, which must not be relative, since commands start in "/"
 *   ~name         as $name, for such a folder
 *   *--option     that option before each text in the list "option", if it is there
 *   !--option     that option, if the field "option" is true
 *   <name         no word: the field, if it is there, is a secret that goes to stdin
 *   <name --flag  the same, and then the flag is passed
 *   |name         no word: the field is a prompt, of any number of lines, that goes to a job's stdin
 */
struct route {
	const char *method, *path;
	const char *words[ROUTE_WORD_LIMIT];
	enum route_kind kind;
	bool one_is_answer; /* exit status 1 with output is a result, not a failure */
	bool of_all_boxes;  /* with no field "box", the command is not given the console's own */
};

/* Ends with a NULL path. */
extern const struct route routes[];
