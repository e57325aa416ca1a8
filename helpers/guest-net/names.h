/* Which name each stand-in address stands for. Safe to use from several threads. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#define NAME_SIZE 254
#define NAMES_CAPACITY 8192

struct names;

/* The table lives in the file, so it outlasts the program. A file of another format is emptied. */
struct names *names_open(int file);
void names_close(struct names *names);

/* Lower-case letters, digits, '-', '_' and '.': nothing that could break out of a request line. */
bool name_is_plain(const char *name);

/* The address for a plain name. A full table forgets the name that has gone unused the longest. */
uint32_t names_address_for(struct names *names, const char *name);
bool names_name_for(struct names *names, uint32_t address, char name[NAME_SIZE]);
