/* A verdict in words: the same for the guest, the log and "aibox net check". */
#pragma once

#include "proxy/decision.h"

#define FIX_SIZE (ENDPOINT_TEXT_SIZE + 32)

struct explanation {
	const char *code; /* one word that programs can rely on */
	char sentence[ENDPOINT_TEXT_SIZE + DETAIL_SIZE + 128];
	char fix[FIX_SIZE]; /* the arguments of the aibox command that would allow it, or empty */
};

struct explanation explain(const struct verdict *verdict, const struct endpoint *target);
