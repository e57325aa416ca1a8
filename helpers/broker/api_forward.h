/* Sending a call that has passed to its API, with the token, and the reply back without it. */
#pragma once

#include <stdio.h>

#include "broker/api_call.h"

bool api_passes_header(const struct api_call *call, const char *name);
/* The method, address, headers and body that api_forward would send, for the user to read. */
void api_print_request(FILE *out, const struct api_call *call);
void api_forward(struct api_call *call);
