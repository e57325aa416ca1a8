#pragma once

#include "web/session.h"

/* Replies with the token, to a request that bore the one-time code and came from that port. */
void login_answer(const struct session *session, const char *remote_port);
