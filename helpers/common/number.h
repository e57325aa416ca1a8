/*
 * Whole numbers in text that may be hostile. Only digits count: strtol would also take a sign,
 * leading spaces and an overflow, which another reader of the same text might take differently.
 */
#pragma once

#include <limits.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* The decimal number from 0 to `most` that is all of the text, or -1. The text may be NULL. */
long long number_parse(const char *text, long long most);
/* The same for exactly `length` bytes. */
long long number_parse_bytes(const char *text, size_t length, long long most);
/* As number_parse, with another result in place of -1. */
long long number_or(const char *text, long long most, long long otherwise);
/* As number_parse, for the command line: anything else is fatal. */
long long number_argument(const char *text, long long most);
/* The number on a file's first line, as in /proc and /sys, or -1. */
long long number_in_file(const char *path, long long most);

/* Reads exactly `length` bytes, which must be 1 to 16 hexadecimal digits in lower case. */
bool number_parse_hex(const char *text, size_t length, uint64_t *number);
/* The value of a hexadecimal digit in either case, or -1. */
int hex_digit(char byte);
