/* One connection from the guest, in a process of its own. */
#pragma once

#include "ide/share.h"

void session_serve(int guest, int keeper, const struct share *share);
/* Answers with an HTTP status such as "400 Bad Request", and logs the reason. */
void session_turn_away(int guest, const char *status, const char *reason);
