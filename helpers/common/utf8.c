#include "common/utf8.h"

size_t utf8_decode(const unsigned char *bytes, size_t length, uint32_t *code)
{
	static const uint32_t lowest[] = {0, 0, 0x80, 0x800, 0x10000};
	size_t size = 0;

	*code = bytes[0];
	if (*code < 0x80)
		return 1;
	while (*code & (0x80U >> size))
		size++;
	if (size < 2 || size > UTF8_LONGEST || size > length)
		return 0;
	*code &= 0x7fU >> size;
	for (size_t index = 1; index < size; index++) {
		if ((bytes[index] & 0xc0) != 0x80)
			return 0;
		*code = *code << 6 | (bytes[index] & 0x3f);
	}
	return *code < lowest[size] || *code > 0x10ffff || (*code >= 0xd800 && *code <= 0xdfff) ? 0 : size;
}
