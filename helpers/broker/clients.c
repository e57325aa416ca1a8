#include "broker/clients.h"

#include <pthread.h>
#include <sys/socket.h>
#include <unistd.h>

#include "common/socket.h"

static struct client clients[MAX_CLIENTS];
static size_t buffered;
static unsigned long long last_serial;
static pthread_mutex_t table = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t freed = PTHREAD_COND_INITIALIZER;

/* Disconnects a client. Its thread wakes from its read or its wait for memory, and cleans up. */
static void drop(struct client *client)
{
	if (client->state == CLIENT_DROPPED)
		return;
	client->state = CLIENT_DROPPED;
	shutdown(client->fd, SHUT_RDWR);
	pthread_cond_broadcast(&freed);
}

/* The slot for a new client: a free one, else one being freed, else the oldest unfinished request's. */
static struct client *best_place(void)
{
	struct client *leaving = NULL, *oldest = NULL;

	for (struct client *client = clients; client < clients + MAX_CLIENTS; client++) {
		if (client->state == CLIENT_FREE)
			return client;
		if (client->state == CLIENT_DROPPED)
			leaving = client;
		if (client->state == CLIENT_UNFINISHED && (!oldest || client->serial < oldest->serial))
			oldest = client;
	}
	return leaving ? leaving : oldest;
}

struct client *client_add(int fd)
{
	struct client *place;

	pthread_mutex_lock(&table);
	while ((place = best_place()) && place->state != CLIENT_FREE) {
		drop(place);
		pthread_cond_wait(&freed, &table);
	}
	if (place)
		*place = (struct client){.fd = fd, .state = CLIENT_UNFINISHED, .serial = ++last_serial};
	pthread_mutex_unlock(&table);
	return place;
}

/* Whose memory to take: a client that is already dropped, else the largest unfinished request. */
static struct client *best_donor(struct client *asker)
{
	struct client *largest = asker;

	for (struct client *client = clients; client < clients + MAX_CLIENTS; client++) {
		if (client->state == CLIENT_DROPPED && client->buffered > 0)
			return client;
		if (client->state == CLIENT_UNFINISHED && client->buffered > largest->buffered)
			largest = client;
	}
	return largest;
}

bool client_buffer(struct client *client, size_t bytes)
{
	struct client *donor;

	pthread_mutex_lock(&table);
	while (buffered + bytes > MAX_BUFFERED_BYTES && client->state != CLIENT_DROPPED &&
	       (donor = best_donor(client)) != client) {
		drop(donor);
		pthread_cond_wait(&freed, &table);
	}
	bool fits = buffered + bytes <= MAX_BUFFERED_BYTES && client->state != CLIENT_DROPPED;

	if (fits) {
		buffered += bytes;
		client->buffered += bytes;
	}
	pthread_mutex_unlock(&table);
	return fits;
}

bool client_protect(struct client *client)
{
	pthread_mutex_lock(&table);
	bool present = client->state != CLIENT_DROPPED;

	if (present)
		client->state = CLIENT_SERVED;
	pthread_mutex_unlock(&table);
	return present;
}

void client_finish(struct client *client)
{
	pthread_mutex_lock(&table);
	buffered -= client->buffered;
	client->buffered = 0;
	if (client->state == CLIENT_SERVED)
		client->state = CLIENT_UNFINISHED;
	pthread_cond_broadcast(&freed);
	pthread_mutex_unlock(&table);

	socket_linger(client->fd);

	pthread_mutex_lock(&table);
	close(client->fd);
	client->state = CLIENT_FREE;
	pthread_cond_broadcast(&freed);
	pthread_mutex_unlock(&table);
}
