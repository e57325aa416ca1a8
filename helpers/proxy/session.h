/* All that happens on one connection from the guest, whose every byte is hostile. */
#pragma once

#include "proxy/connection.h"

void session_run(struct connection *connection);
