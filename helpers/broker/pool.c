#include "broker/pool.h"

#include <pthread.h>
#include <stdio.h>
#include <string.h>
#include <time.h>

#include "broker/route.h"
#include "common/util.h"

struct handle {
	CURL *curl;
	bool busy;
	char provider[PROVIDER_SIZE];
	long long last_used;
};

static struct handle handles[POOL_SIZE];
static pthread_mutex_t pool = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t returned = PTHREAD_COND_INITIALIZER;

/* The idle handle last used for this provider, likely still connected. Else the longest idle. */
static struct handle *best_idle(const char *provider)
{
	struct handle *warmest = NULL, *coldest = NULL;

	for (struct handle *handle = handles; handle < handles + POOL_SIZE; handle++) {
		if (handle->busy)
			continue;
		if (strcmp(handle->provider, provider) == 0 &&
		    (!warmest || handle->last_used > warmest->last_used))
			warmest = handle;
		if (!coldest || handle->last_used < coldest->last_used)
			coldest = handle;
	}
	return warmest ? warmest : coldest;
}

CURL *pool_take(const char *provider, int timeout_ms)
{
	struct timespec deadline;
	struct handle *handle;

	clock_gettime(CLOCK_MONOTONIC, &deadline);
	long long nanoseconds = deadline.tv_nsec + timeout_ms * 1000000LL;

	deadline.tv_sec += nanoseconds / 1000000000;
	deadline.tv_nsec = nanoseconds % 1000000000;
	pthread_mutex_lock(&pool);
	while (!(handle = best_idle(provider)))
		if (pthread_cond_clockwait(&returned, &pool, CLOCK_MONOTONIC, &deadline) != 0)
			break;
	if (handle) {
		if (!handle->curl && !(handle->curl = curl_easy_init()))
			die("out of memory");
		handle->busy = true;
		snprintf(handle->provider, sizeof(handle->provider), "%s", provider);
	}
	pthread_mutex_unlock(&pool);
	return handle ? handle->curl : NULL;
}

void pool_return(CURL *curl)
{
	struct handle *handle = handles;

	curl_easy_reset(curl);
	pthread_mutex_lock(&pool);
	while (handle->curl != curl)
		handle++;
	handle->busy = false;
	handle->last_used = now_ms();
	pthread_cond_signal(&returned);
	pthread_mutex_unlock(&pool);
}
