/* Looking a name of the guest's up in a list that ends in NULL. */
#pragma once

#include <stddef.h>
#include <strings.h>

#define NAMES(...) ((const char *const[]){__VA_ARGS__, NULL})

/* The name in our own spelling, which is safe to show, or NULL. Some parsers ignore a key's case. */
static inline const char *among(const char *text, const char *const *names)
{
	while (*names && strcasecmp(text, *names) != 0)
		names++;
	return *names;
}
