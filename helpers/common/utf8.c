#include "common/utf8.h"

#include <iconv.h>
#include <sys/param.h>

#include "common/util.h"

/* glibc decodes past Unicode's end, which JSON and terminals do not accept. */
#define LAST_CODE_POINT 0x10ffff

size_t utf8_decode(const unsigned char *bytes, size_t length, uint32_t *code)
{
	static iconv_t decoder;
	char *in = (char *)bytes, *out = (char *)code;
	size_t left = MIN(length, UTF8_LONGEST), room = sizeof(*code);

	*code = bytes[0];
	if (*code < 0x80)
		return 1;
	/* mbrtowc would need a locale's files. This converter is built into libc, and needs none. */
	if (!decoder && (intptr_t)(decoder = iconv_open("WCHAR_T", "UTF-8")) == -1)
		die_errno("cannot read UTF-8");
	iconv(decoder, &in, &left, &out, &room);
	return *code > LAST_CODE_POINT ? 0 : (size_t)(in - (char *)bytes);
}
