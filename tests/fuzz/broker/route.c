/* A target that passes cannot move the request off its upstream's host or out of its path. */
#include <assert.h>
#include <curl/curl.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include "broker/route.h"
#include "common/util.h"

static void check_url(const char *rest)
{
	char *text = xasprintf("https://provider.test%s", rest), *host = NULL, *path = NULL;
	CURLU *url = curl_url();

	curl_url_set(url, CURLUPART_URL, text, 0);
	curl_url_get(url, CURLUPART_HOST, &host, 0);
	curl_url_get(url, CURLUPART_PATH, &path, CURLU_URLDECODE);
	assert(host && strcmp(host, "provider.test") == 0);
	assert(path && strlen(path) == strcspn(rest, "?") && strncmp(path, rest, strlen(path)) == 0);
	curl_free(host);
	curl_free(path);
	curl_url_cleanup(url);
	free(text);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	char *target = memcpy(xcalloc(size + 1, 1), data, size), provider[PROVIDER_SIZE];
	const char *rest = route_take_provider(target, provider);

	assert(!rest || (*provider && !strpbrk(provider, "./")));
	for (enum api api = API_ANTHROPIC; rest && api <= API_OPENAI; api++)
		if (route_find(api, "POST", rest) || route_find(api, "GET", rest))
			check_url(rest);
	free(target);
	return 0;
}
