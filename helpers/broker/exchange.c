#include "broker/exchange.h"

#include <err.h>
#include <poll.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>

#include "broker/api_call.h"
#include "broker/pool.h"
#include "broker/refusal.h"
#include "broker/request.h"
#include "broker/upstream.h"

#define QUEUE_STEP_MS 100

static const char *setting(const struct exchange *exchange, const char *name)
{
	return settings_text(&exchange->settings, NULL, name);
}

static bool is_limited(const struct exchange *exchange)
{
	return exchange->endpoint->output_limit &&
	       (exchange->limits.daily >= 0 || exchange->limits.task >= 0);
}

bool exchange_fetch_key(const struct exchange *exchange, struct key *key)
{
	static const char *const faults[] = {
		[KEY_NOT_SET] = "no key is set",
		[KEY_DAMAGED] = "the saved key cannot be read",
		[KEY_COMMAND_FAILED] = "the command that gives the key failed",
	};

	keeper_ask(exchange->broker->keeper, exchange->provider, key);
	return key->status == KEY_FOUND ||
	       refuse(exchange, 403, "%s for %s. On the host, run: aibox key set %s", faults[key->status],
	              exchange->provider, exchange->provider);
}

static bool may_wait(const struct exchange *exchange, long long deadline, const char *reason)
{
	if (relay_client_left(exchange->client->fd))
		return false;
	return now_ms() < deadline ||
	       refuse(exchange, 503, "waited 10 minutes for earlier requests, which %s", reason);
}

CURL *exchange_await_handle(const struct exchange *exchange, long long deadline)
{
	CURL *curl;

	while (!(curl = pool_take(exchange->provider, 10 * QUEUE_STEP_MS)))
		if (!may_wait(exchange, deadline, "fill the limit of 64 at once"))
			break;
	return curl;
}

/*
 * The status that stops an agent from retrying at a cap. Codex and opencode give up on 400. Claude Code
 * answers a 400 by retrying with one feature after another switched off, but like every client of Anthropic's
 * SDK it obeys X-Should-Retry on 429.
 */
static int status_at_cap(const struct exchange *exchange)
{
	return exchange->api == API_ANTHROPIC && http_header(&exchange->head, "X-Stainless-Retry-Count")
	               ? 429
	               : 400;
}

static bool await_admission(const struct exchange *exchange, struct reservation *reservation,
                            long long deadline)
{
	const struct limits *limits = &exchange->limits;
	enum admission admission;

	snprintf(reservation->entry.spender.provider, NAME_SIZE, "%s", exchange->provider);
	snprintf(reservation->entry.spender.task, NAME_SIZE, "%s", setting(exchange, "task"));
	if (is_limited(exchange))
		reservation->entry.tokens = exchange->facts.most;
	while ((admission = ledger_admit(&exchange->broker->ledger, limits, reservation, time(NULL))) ==
	       ADMIT_LATER) {
		if (!may_wait(exchange, deadline, "may use up the tokens that are left"))
			return false;
		poll(NULL, 0, QUEUE_STEP_MS);
	}
	if (admission == OVER_DAILY_CAP)
		return refuse(exchange, status_at_cap(exchange),
		              "this box has reached its daily cap of %lld tokens for %s. It starts afresh at "
		              "midnight. "
		              "To raise it, run on the host: %s config set providers.%s.daily-tokens NUMBER",
		              limits->daily, exchange->provider, setting(exchange, "command"),
		              exchange->provider);
	if (admission == OVER_TASK_CAP)
		return refuse(exchange, status_at_cap(exchange),
		              "this task has reached its limit of %lld tokens", limits->task);
	if (admission == LEDGER_BROKEN && is_limited(exchange))
		return refuse(exchange, status_at_cap(exchange),
		              "the token ledger is damaged or cannot be written, so the cap cannot be kept. "
		              "On the host, see: %s status",
		              setting(exchange, "command"));
	return true;
}

static bool may_be_billed(const struct exchange *exchange, const struct relay *relay)
{
	curl_off_t sent = 0;

	/* 504 and 524 are a gateway's timeouts: the model behind it works on, and is billed. */
	if (relay->status)
		return relay->status < 300 || relay->status == 504 || relay->status == 524;
	curl_easy_getinfo(relay->curl, CURLINFO_SIZE_UPLOAD_T, &sent);
	return (size_t)sent >= exchange->body_length;
}

static void explain_failure(const struct exchange *exchange, const struct relay *relay, CURLcode result)
{
	const char *cause = curl_easy_strerror(result), *advice = "";
	long proxy_status = 0;

	/* libcurl's detailed error text is not used: it can quote the company proxy's password. */
	curl_easy_getinfo(relay->curl, CURLINFO_HTTP_CONNECTCODE, &proxy_status);
	if (relay->status / 100 == 3 && !relay->began)
		cause = "it answered with a redirect, which is never followed",
		advice = ". On the host, check its upstream setting";
	else if (proxy_status >= 300)
		cause = "the company proxy refused the connection",
		advice = ". On the host, check the upstream-proxy setting";
	else if (result == CURLE_PEER_FAILED_VERIFICATION)
		cause = "its certificate is not trusted",
		advice = ". A company's authority goes in the host's ca-certs setting";
	warnx("the request to %s failed: %s", exchange->provider, cause);
	if (!relay->began)
		refuse(exchange, 502, "the request to %s failed: %s%s", exchange->provider, cause, advice);
}

void exchange_finish(const struct exchange *exchange, struct relay *relay, CURLcode result)
{
	if (result == CURLE_OK && relay->began)
		relay_end(relay);
	else if (!relay->client_left)
		explain_failure(exchange, relay, result);
	if (relay->status == 401)
		keeper_report_rejected(exchange->broker->keeper, exchange->provider);
}

static void forward(const struct exchange *exchange, CURL *curl, const char *key,
                    struct reservation *reservation)
{
	struct relay relay = {
		.curl = curl, .client = exchange->client->fd, .key = key, .must_count = is_limited(exchange)};
	CURLcode result = upstream_call(exchange, &relay);

	/* Some providers report usage as they go, so a broken reply's last report may not be final. */
	relay.meter.final &= result == CURLE_OK;
	/* Settled before the reply ends, so that the guest's next request meets the true count. */
	ledger_settle(reservation,
	              meter_cost(&relay.meter, may_be_billed(exchange, &relay) ? reservation->entry.tokens
	                                                                       : (struct tokens){0}));
	exchange_finish(exchange, &relay, result);
}

static void pass_on(struct exchange *exchange)
{
	long long deadline = now_ms() + QUEUE_MS;
	struct reservation reservation = {.fd = -1};
	struct key key;
	CURL *curl;

	exchange->limits =
		(struct limits){settings_number(&exchange->settings, exchange->provider, "daily-tokens"),
	                        settings_number(&exchange->settings, NULL, "task-tokens"),
	                        settings_number(&exchange->settings, NULL, "task-start")};
	if (!exchange_fetch_key(exchange, &key) || !(curl = exchange_await_handle(exchange, deadline)))
		return;
	if (!exchange->endpoint->output_limit || await_admission(exchange, &reservation, deadline))
		forward(exchange, curl, key.text, &reservation);
	pool_return(curl);
}

void exchange_serve(struct broker *broker, struct client *client)
{
	struct exchange *exchange =
		mmap(NULL, sizeof(*exchange), PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	if (exchange == MAP_FAILED)
		return;
	exchange->broker = broker;
	exchange->client = client;
	if (request_read_head(exchange) && !api_call_serve(exchange) && request_take_for_model(exchange) &&
	    client_protect(client))
		pass_on(exchange);
	request_free(exchange);
	munmap(exchange, sizeof(*exchange));
}
