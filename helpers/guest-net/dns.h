/* Answers DNS queries from the table of names alone. */
#pragma once

#include <stddef.h>
#include <stdint.h>

#include "guest-net/names.h"

/* Every reply fits, and so does the part of a query that matters. */
#define DNS_SIZE 512

/* Returns the length of the reply, or 0 if the message deserves none. */
size_t dns_answer(struct names *names, const uint8_t *query, size_t length, uint8_t reply[DNS_SIZE]);
