/* YAML text to a tree that remembers where each value was written. */
#pragma once

#include "config/node.h"

/* The file, which may be NULL, is named in faults. Text without a document gives a blank node. */
struct node *parse_yaml(const char *file, const char *text);

/* The first offset from here on that is not white space or a comment. */
size_t skip_filler(const char *text, size_t offset);
