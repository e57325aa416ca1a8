/*
 * A command's warnings, read from what it printed, so that the page is told exactly what a terminal would be.
 * A warning is a line that starts with "aibox: warning: " or "aibox-HELPER: warning: ", and the indented
 * lines below it (lib/base/ui.sh). It may quote a guest.
 */
#pragma once

#include <jansson.h>

#define WARNING_MARK "aibox: warning: "
#define WARNING_LIMIT ((size_t)100)
#define WARNING_SIZE ((size_t)8 * 1024)

/*
 * A NUL must follow what was printed. Gives an array of texts, each once. Past WARNING_LIMIT, a last
 * one says that there were more.
 */
json_t *warnings_in(const char *printed, size_t length);
json_t *warnings_in_file(int fd);
/* Writes them as a command would. */
void warnings_print(const json_t *warnings, int fd);
