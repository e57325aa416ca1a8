#include "proxy/connection.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/timerfd.h>
#include <unistd.h>

#include "common/socket.h"
#include "common/util.h"

/* Connections past the limit, which stay only to be told so. */
#define REFUSAL_LIMIT 128
#define STOP_SECONDS 1

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t emptied = PTHREAD_COND_INITIALIZER;
static TAILQ_HEAD(, connection) connections = TAILQ_HEAD_INITIALIZER(connections);
static size_t admitted_count, total_count;

static const char *policy_file;
static struct stat policy_status;
static struct policy policy;
static int expiry_timer;

static void shut_down_server(const struct connection *connection)
{
	if (connection->server < 0)
		return;
	/* What the kernel still holds for the server is dropped too. */
	socket_abort(connection->server);
	shutdown(connection->server, SHUT_RDWR);
}

static void cut(struct connection *connection)
{
	connection->cut = true;
	shutdown(connection->client, SHUT_RDWR);
	shut_down_server(connection);
}

static struct verdict judge(const struct connection *connection, const struct place *place)
{
	struct verdict verdict = decide(&policy, &connection->target, place, policy_now());

	return verdict.may_ask && connection->approved ? verdict_of(ALLOWED, "approved once") : verdict;
}

static void arm_expiry_timer(time_t now)
{
	struct itimerspec next = {0};

	for (size_t index = 0; index < policy.rule_count; index++) {
		time_t expiry = policy.rules[index].expiry;

		if (expiry > now && (!next.it_value.tv_sec || expiry < next.it_value.tv_sec))
			next.it_value.tv_sec = expiry;
	}
	if (timerfd_settime(expiry_timer, TFD_TIMER_ABSTIME, &next, NULL) < 0)
		die_errno("cannot set the timer for rules that expire");
}

static struct stat policy_file_status(void)
{
	struct stat status;

	return stat(policy_file, &status) == 0 ? status : (struct stat){0};
}

static void reload(void)
{
	struct connection *connection;

	policy_status = policy_file_status();
	policy_free(&policy);
	policy_read(&policy, policy_file);
	arm_expiry_timer(policy_now());
	TAILQ_FOREACH(connection, &connections, link)
	{
		const struct place *place = connection->placed ? &connection->place : NULL;

		if (connection->judged && judge(connection, place).reason != ALLOWED)
			cut(connection);
	}
}

/* Checked at each request, so that one just after "aibox net allow" never meets the old rules. */
static void reload_if_changed(void)
{
	struct stat status = policy_file_status();

	if (status.st_ino != policy_status.st_ino || status.st_size != policy_status.st_size ||
	    !same_time(status.st_ctim, policy_status.st_ctim) || policy.mode == MODE_UNREADABLE)
		reload();
}

int connections_start(const char *policy_path)
{
	policy_file = policy_path;
	expiry_timer = timerfd_create(CLOCK_REALTIME, TFD_CLOEXEC);
	connections_review();
	return expiry_timer;
}

void connections_review(void)
{
	pthread_mutex_lock(&lock);
	reload();
	pthread_mutex_unlock(&lock);
}

void connections_stop(void)
{
	struct timespec deadline = {.tv_sec = policy_now() + 1 + STOP_SECONDS};
	struct connection *connection;

	pthread_mutex_lock(&lock);
	TAILQ_FOREACH(connection, &connections, link)
	{
		cut(connection);
	}
	while (total_count > 0 && pthread_cond_timedwait(&emptied, &lock, &deadline) == 0)
		continue;
	pthread_mutex_unlock(&lock);
}

static void crowd_out_idlest(void)
{
	struct connection *connection, *idlest = NULL;
	enum idleness most = BUSY;

	TAILQ_FOREACH(connection, &connections, link)
	{
		enum idleness idleness = connection->idleness;

		if (!connection->crowded_out && idleness > most) {
			idlest = connection;
			most = idleness;
		}
	}
	if (!idlest)
		return;
	idlest->crowded_out = true;
	admitted_count--;
	if (most == NO_REQUEST)
		shutdown(idlest->client, SHUT_RD);
	else
		cut(idlest);
}

struct connection *connection_add(int client, uint16_t host_port)
{
	struct connection *connection = NULL;

	pthread_mutex_lock(&lock);
	if (total_count < CONNECTION_LIMIT + REFUSAL_LIMIT) {
		if (admitted_count == CONNECTION_LIMIT)
			crowd_out_idlest();
		connection = xcalloc(1, sizeof(*connection));
		connection->client = client;
		connection->server = -1;
		connection->host_port = host_port;
		connection->idleness = host_port ? BUSY : NO_REQUEST;
		connection->crowded_out = admitted_count == CONNECTION_LIMIT;
		admitted_count += !connection->crowded_out;
		total_count++;
		TAILQ_INSERT_TAIL(&connections, connection, link);
	}
	pthread_mutex_unlock(&lock);
	return connection;
}

void connection_remove(struct connection *connection)
{
	pthread_mutex_lock(&lock);
	TAILQ_REMOVE(&connections, connection, link);
	admitted_count -= !connection->crowded_out;
	if (--total_count == 0)
		pthread_cond_signal(&emptied);
	pthread_mutex_unlock(&lock);
	if (connection->server >= 0)
		close(connection->server);
	close(connection->client);
	free(connection);
}

static void drop_server(struct connection *connection)
{
	if (connection->server >= 0)
		close(connection->server);
	connection->server = -1;
	connection->placed = false;
}

void connection_drop_server(struct connection *connection)
{
	pthread_mutex_lock(&lock);
	drop_server(connection);
	pthread_mutex_unlock(&lock);
}

struct verdict connection_aim(struct connection *connection, const struct endpoint *target)
{
	pthread_mutex_lock(&lock);
	connection->judged = false;
	reload_if_changed();
	const struct company_proxy *route = decide_route(&policy, target);

	if (!endpoint_equal(target, &connection->target))
		connection->approved = false;
	if (!endpoint_equal(target, &connection->target) || route->kind != COMPANY_PROXY_NONE)
		drop_server(connection);
	connection->target = *target;
	connection->route = *route;
	memcpy(connection->command, policy.command, COMMAND_SIZE);
	struct verdict verdict = judge(connection, connection->placed ? &connection->place : NULL);

	connection->judged = verdict.reason == ALLOWED;
	pthread_mutex_unlock(&lock);
	return verdict;
}

struct endpoint connection_host_port_target(const struct connection *connection)
{
	struct in6_addr loopback = address_from_ipv4((uint8_t[]){127, 0, 0, 1});
	struct endpoint target = {.port = connection->host_port};
	time_t now = policy_now();

	endpoint_set_address(&target, &loopback);
	pthread_mutex_lock(&lock);
	reload_if_changed();
	for (size_t index = 0; index < policy.rule_count; index++) {
		const struct rule *rule = &policy.rules[index];

		if (rule->endpoint.port == target.port && rule_is_host_port(rule, now)) {
			target = rule->endpoint;
			break;
		}
	}
	pthread_mutex_unlock(&lock);
	return target;
}

struct verdict connection_judge(const struct connection *connection, const struct place *place)
{
	pthread_mutex_lock(&lock);
	struct verdict verdict = judge(connection, place);

	pthread_mutex_unlock(&lock);
	return verdict;
}

struct verdict connection_attach(struct connection *connection, int server, const struct place *place)
{
	pthread_mutex_lock(&lock);
	struct verdict verdict = judge(connection, place);

	connection->server = server;
	connection->placed = place != NULL;
	if (place)
		connection->place = *place;
	if (verdict.reason != ALLOWED)
		drop_server(connection);
	else if (connection->cut)
		shut_down_server(connection);
	pthread_mutex_unlock(&lock);
	return verdict;
}
