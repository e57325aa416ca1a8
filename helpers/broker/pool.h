/* libcurl handles. Each keeps its connection open between requests, so the next one skips TLS set-up. */
#pragma once

#include <curl/curl.h>

/* Requests that can be with providers at once. More wait their turn. */
#define POOL_SIZE 64

/* A handle with no options set, or NULL if none came free within the time. */
CURL *pool_take(const char *provider, int timeout_ms);
void pool_return(CURL *curl);
