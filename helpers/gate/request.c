#include "gate/request.h"

#include <string.h>

#include "common/number.h"
#include "common/percent.h"
#include "common/util.h"

static const char plain[] = LETTERS DIGITS "/._~%+:@[]-";

size_t request_length(const char prefix[REQUEST_PREFIX])
{
	uint64_t length;

	if (!number_parse_hex(prefix, REQUEST_PREFIX, &length))
		return 0;
	return length > REQUEST_PREFIX && length <= REQUEST_LIMIT ? length - REQUEST_PREFIX : 0;
}

bool request_parse(const char *data, size_t length, struct request *request)
{
	memset(request, 0, sizeof(*request));
	if (length == 0 || length > REQUEST_LIMIT || data[length - 1] != '\0')
		return false;
	const char *path = after_prefix(data, "git-receive-pack /");

	request->push = path != NULL;
	if (!path && !(path = after_prefix(data, "git-upload-pack /")))
		return false;
	percent_encode(request->repository, path, plain);
	for (const char *field = path + strlen(path) + 1; field < data + length; field += strlen(field) + 1)
		request->version_2 = request->version_2 || strcmp(field, "version=2") == 0;
	return request->repository[0] != '\0';
}

bool request_repository_is_plain(const struct request *request)
{
	const char *text = request->repository;

	return memchr(text, '\0', sizeof(request->repository)) && made_of(text, plain);
}
