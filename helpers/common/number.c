#include "common/number.h"

#include <stdio.h>
#include <string.h>

#include "common/util.h"

long long number_parse_bytes(const char *text, size_t length, long long most)
{
	long long number = 0;

	for (size_t at = 0; at < length; at++)
		if (text[at] < '0' || text[at] > '9' || __builtin_mul_overflow(number, 10, &number) ||
		    __builtin_add_overflow(number, text[at] - '0', &number))
			return -1;
	return length > 0 && number <= most ? number : -1;
}

long long number_parse(const char *text, long long most)
{
	return text ? number_parse_bytes(text, strlen(text), most) : -1;
}

long long number_or(const char *text, long long most, long long otherwise)
{
	long long number = number_parse(text, most);

	return number < 0 ? otherwise : number;
}

long long number_argument(const char *text, long long most)
{
	long long number = number_parse(text, most);

	if (number < 0)
		die("'%s' is not a number from 0 to %lld", text, most);
	return number;
}

long long number_in_file(const char *path, long long most)
{
	FILE *file = fopen(path, "re");
	char line[32];

	if (!file)
		return -1;
	size_t length = fgets(line, sizeof(line), file) ? strcspn(line, "\n") : 0;

	fclose(file);
	return number_parse_bytes(line, length, most);
}

int hex_digit(char byte)
{
	int letter = byte | 0x20;

	if (byte >= '0' && byte <= '9')
		return byte - '0';
	return letter >= 'a' && letter <= 'f' ? letter - 'a' + 10 : -1;
}

bool number_parse_hex(const char *text, size_t length, uint64_t *number)
{
	*number = 0;
	for (size_t at = 0; at < length; at++) {
		int digit = hex_digit(text[at]);

		if (digit < 0 || (digit > 9 && text[at] < 'a'))
			return false;
		*number = *number << 4 | (unsigned)digit;
	}
	return length > 0 && length <= 2 * sizeof(*number);
}
