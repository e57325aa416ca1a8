/* Every byte here is the guest's. Nothing is sent on, and no token is fetched, until all is checked. */
#include "broker/api_call.h"

#include <poll.h>
#include <stdlib.h>
#include <string.h>

#include "broker/api_forward.h"
#include "broker/graphql.h"
#include "broker/names.h"
#include "broker/overrides.h"
#include "broker/refusal.h"
#include "broker/request.h"
#include "common/api_path.h"
#include "common/inbox.h"
#include "common/text.h"

#define APPROVAL_SECONDS 600

const char *api_setting(const struct api_call *call, const char *name)
{
	return settings_text(&call->exchange->settings, call->scope, name);
}

static const char *command(const struct api_call *call)
{
	return settings_text(&call->exchange->settings, NULL, "own-command");
}

static bool is_at_host(const struct api_call *call, const char *host)
{
	const char *own = api_setting(call, "host");

	return host && strncasecmp(host, own, strlen(own)) == 0 &&
	       among(host + strlen(own), NAMES("", ":443"));
}

/* What follows the base, or NULL if the path is not below it. */
static const char *below(const char *path, const char *base)
{
	const char *rest = after_prefix(path, base);

	return rest && strchr("/?", *rest) ? rest : NULL;
}

static void choose_api(struct api_call *call, const char *name, size_t length, const char *target,
                       bool from_top)
{
	snprintf(call->name, sizeof(call->name), "%.*s", (int)length, name);
	snprintf(call->scope, sizeof(call->scope), "api:%s", call->name);
	call->target = target;
	call->from_top = from_top;
}

/* Of several APIs on one host, the one with the longest base above the path. */
static bool find_api(struct api_call *call)
{
	const struct http_head *head = &call->exchange->head;
	struct api_call other = *call;
	size_t best = 0;

	for (const char *name = settings_text(&call->exchange->settings, NULL, "apis"); *name;) {
		size_t length = strcspn(name, " ");

		choose_api(&other, name, length, head->target, true);
		const char *base = api_setting(&other, "base");
		const char *rest = *head->target == '/' ? below(head->target + 1, other.name) : NULL;
		size_t fit = below(head->target, base) ? 3 + strlen(base) : 2;

		if (is_at_host(&other, http_header(head, "Host")) && fit > best) {
			choose_api(call, name, length, head->target, true);
			best = fit;
		} else if (rest && best == 0) {
			choose_api(call, name, length, rest, false);
			best = 1;
		}
		name += length + (name[length] == ' ');
	}
	return best > 0;
}

static bool is_plain_query(const char *query)
{
	for (const char *at = query; *at; at++)
		if (*at <= ' ' || *at > '~' || *at == '#')
			return false;
	return true;
}

static bool read_target(struct api_call *call)
{
	size_t length = strcspn(call->target, "?");
	const char *base = api_setting(call, "base"), *query = call->target + length, *fault;
	char *written = xasprintf("%s%.*s", call->from_top ? "" : base, (int)length, call->target);

	call->whole_path = api_path_spell(written, strlen(written), &fault);
	free(written);
	if (!call->whole_path)
		return refuse(call->exchange, 400,
		              "the path has %s, which a server could read in another way", fault);
	if (!is_plain_query(query))
		return refuse(call->exchange, 400,
		              "the query has a '#' or a byte that is not ASCII; escape it");
	if (*query && (fault = overrides_in_query(query + 1)))
		return refuse(call->exchange, 400, "%s", fault);
	call->path = below(call->whole_path, base);
	if (call->path && !*call->path)
		call->path = "/";
	call->url = xasprintf("%s%s%s", api_setting(call, "origin"), call->whole_path, query);
	return true;
}

static bool is_reading(const struct api_call *call)
{
	return call->graphql ? strcmp(call->graphql, "query") == 0
	                     : among(call->exchange->head.method, NAMES("GET", "HEAD")) != NULL;
}

static bool needs_approval(const struct api_call *call)
{
	return call->grant.level != GRANT_AT_ONCE && !is_reading(call);
}

/* A refusal names the rule that is lacking. */
static bool judge(struct api_call *call)
{
	const char *method = call->graphql ? "graphql" : call->exchange->head.method;
	const char *path = call->graphql ? call->graphql : call->path;

	if (strcmp(settings_text(&call->exchange->settings, NULL, "network"), "none") == 0)
		return refuse(call->exchange, 403, "this box's network is set to none");
	call->grant = api_rules_judge(api_setting(call, "rules"), method, path,
	                              *api_setting(call, "keeps-slashes"), time(NULL));
	if (call->grant.level != GRANT_NONE)
		return true;
	if (call->graphql)
		return refuse(call->exchange, 403,
		              "no rule allows a GraphQL %s%s. To allow it, the user can run on the host: %s "
		              "api allow %s graphql-%s",
		              path,
		              is_reading(call) ? ""
		                               : ", and a document with that word anywhere counts as one",
		              command(call), call->name, path);
	/* The user may paste this command, so the guest's path must not end its quotes. */
	return refuse(call->exchange, 403,
	              "no rule allows this call. To allow it, the user can run on the host: %s api allow %s "
	              "'%s %s'",
	              command(call), call->name, strcmp(method, "HEAD") == 0 ? "GET" : method,
	              strpbrk(path, "'*") || strlen(path) > 200 ? "PATH" : path);
}

static bool take_graphql(struct api_call *call)
{
	struct exchange *exchange = call->exchange;

	if (strcmp(exchange->head.method, "POST") != 0 || strchr(call->target, '?'))
		return refuse(exchange, 403,
		              "GraphQL is passed on only as a POST with no parameters in its address");
	if (!request_read_body(exchange, false))
		return false;
	call->graphql = graphql_kind(http_header(&exchange->head, "Content-Type"), exchange->body,
	                             exchange->body_length);
	if (!call->graphql)
		return refuse(exchange, 400,
		              "GraphQL is passed on only as one application/json object of up to 1 MiB, with "
		              "query, variables and operationName");
	return judge(call);
}

static bool take_plain(struct api_call *call)
{
	struct exchange *exchange = call->exchange;
	const struct http_head *head = &exchange->head;
	const char *fault;

	if (!call->path)
		return refuse(exchange, 403, "only %s of this host is brokered", api_setting(call, "base"));
	if (!judge(call))
		return false;
	/* The user could not read a compressed body. */
	bool may_be_compressed =
		api_passes_header(call, "Content-Encoding") && call->grant.level == GRANT_AT_ONCE;

	if (!request_read_body(exchange, may_be_compressed))
		return false;
	if (is_reading(call) && exchange->body_length > 0)
		return refuse(exchange, 400, "a %s takes no body", head->method);
	const char *coding = http_header(head, "Content-Encoding");

	if (strcmp(head->method, "POST") != 0 || (coding && strcasecmp(coding, "identity") != 0))
		return true;
	fault = overrides_in_body(http_header(head, "Content-Type"), exchange->body, exchange->body_length);
	return !fault || refuse(exchange, 400, "%s", fault);
}

static bool take(struct api_call *call)
{
	const char *method = call->exchange->head.method;

	if (!matches_any(method, NAMES("GET", "HEAD", "POST", "PUT", "PATCH", "DELETE"), 0))
		return refuse(call->exchange, 405,
		              "only GET, HEAD, POST, PUT, PATCH and DELETE are passed on");
	if (!read_target(call))
		return false;
	return api_path_resembles(call->whole_path, api_setting(call, "graphql")) ? take_graphql(call)
	                                                                          : take_plain(call);
}

/* The item has all that will be sent, but for the token. */
static enum inbox_state hold(const struct api_call *call)
{
	const struct exchange *exchange = call->exchange;
	char *title = xasprintf("%s: %s %.300s", call->name, exchange->head.method, call->whole_path);
	struct pollfd guest = {.fd = exchange->client->fd, .events = POLLRDHUP};
	struct inbox_ticket ticket;
	struct text detail;

	text_start(&detail);
	api_print_request(detail.stream, call);
	text_finish(&detail);
	enum inbox_state state = inbox_add(
		&ticket, &(struct inbox_item){title, detail.data, detail.length, APPROVAL_SECONDS, false});

	free(detail.data);
	free(title);
	if (state != INBOX_WAITING)
		return state;
	while ((state = inbox_look(&ticket)) == INBOX_WAITING && poll(&guest, 1, INBOX_LOOK_MS) <= 0)
		continue;
	inbox_leave(&ticket);
	return state;
}

static char *describe_destination(const struct api_call *call)
{
	return xasprintf("%s %s %s", api_setting(call, "origin"), api_setting(call, "base"),
	                 api_setting(call, "key"));
}

bool api_call_is_still_allowed(struct api_call *call)
{
	struct exchange *exchange = call->exchange;
	char *before = describe_destination(call);

	settings_free(&exchange->settings);
	settings_load(&exchange->settings, exchange->broker->settings_path);
	char *now = describe_destination(call);
	bool is_same = strcmp(before, now) == 0;

	free(before);
	free(now);
	if (is_same && !judge(call))
		return false;
	return (is_same && (call->is_approved || !needs_approval(call))) ||
	       refuse(exchange, 403, "the rules for this API changed while the call was under way");
}

static bool await_approval(struct api_call *call)
{
	if (call->exchange->body_length > INBOX_DETAIL_LIMIT)
		return refuse(call->exchange, 413,
		              "a body that needs the user's approval holds at most 16 MiB");
	enum inbox_state state = hold(call);

	if (state != INBOX_APPROVED)
		return refuse(call->exchange, 403, "this call needs the user's approval, and %s",
		              inbox_refusal(state));
	call->is_approved = true;
	return true;
}

bool api_call_serve(struct exchange *exchange)
{
	struct api_call call = {.exchange = exchange};

	if (!find_api(&call))
		return false;
	/* The query stays out of the log, since it may hold a secret. */
	char *what =
		xasprintf("%.20s %.*s", exchange->head.method, (int)strcspn(call.target, "?"), call.target);

	call.record = (struct logged_call){.name = call.name, .call = what};
	exchange->api = API_HTTP;
	exchange->record = &call.record;
	if (take(&call) && client_protect(exchange->client) &&
	    (!needs_approval(&call) || await_approval(&call)))
		api_forward(&call);
	exchange->record = NULL;
	free(what);
	free(call.whole_path);
	free(call.url);
	return true;
}
