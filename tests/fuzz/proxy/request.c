/* Whatever is accepted is sent on as exactly one request, for the host that was judged. */
#include <assert.h>
#include <stdlib.h>
#include <string.h>

#include "common/util.h"
#include "proxy/request.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static void check_spelling(const struct endpoint *target)
{
	struct endpoint again;
	bool parsed = endpoint_parse(&again, target->host, strlen(target->host));

	assert(parsed && strcmp(again.host, target->host) == 0 && again.numeric == target->numeric);
	assert(target->port &&
	       !target->host[strspn(target->host, "abcdefghijklmnopqrstuvwxyz0123456789-_.:[]")]);
}

static void check_rebuilt(const struct request *request)
{
	char *text = request_head_for_server(request, &(struct company_proxy){.kind = COMPANY_PROXY_HTTP});
	size_t length = strlen(text);
	struct request again;

	assert(http_head_length(text, length, 0) == length);
	const struct http_error *error = request_parse(&again, text, length);

	/* The headers that we add can pass the limit on their number. */
	assert(!error || error->status == 431);
	if (!error) {
		assert(endpoint_equal(&again.target, &request->target));
		assert(again.head.framing == request->head.framing);
		assert(again.head.content_length == request->head.content_length);
		assert(!http_header(&again.head, "Proxy-Authorization"));
	}
	free(text);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	char *text = memcpy(xcalloc(size, 1), data, size);
	struct request request;

	if (!request_parse(&request, text, size)) {
		check_spelling(&request.target);
		if (request.path)
			check_rebuilt(&request);
	}
	free(text);
	return 0;
}
