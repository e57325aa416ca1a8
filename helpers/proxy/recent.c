#include "proxy/recent.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>

#include "common/text.h"
#include "common/util.h"
#include "proxy/explain.h"

#define RECENT_LIMIT 20

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct refusal {
	char *text;
	time_t time;
} refusals[RECENT_LIMIT];
static size_t count;

void recent_add(const struct connection *connection, const struct verdict *verdict)
{
	struct explanation explanation = explain(verdict, &connection->target);
	char *text = *explanation.fix ? xasprintf("%s. To allow it, the user can run on the host: %s %s",
	                                          explanation.sentence, connection->command, explanation.fix)
	                              : xstrdup(explanation.sentence);
	size_t place = 0;

	pthread_mutex_lock(&lock);
	/* A repeat takes its own earlier place, so that one program's retries do not push the others out. */
	while (place < count && strcmp(refusals[place].text, text) != 0)
		place++;
	if (place == RECENT_LIMIT)
		place = 0;
	if (place < count) {
		free(refusals[place].text);
		memmove(refusals + place, refusals + place + 1, (--count - place) * sizeof(*refusals));
	}
	refusals[count++] = (struct refusal){text, policy_now()};
	pthread_mutex_unlock(&lock);
}

char *recent_text(void)
{
	struct text text;

	text_start(&text);
	pthread_mutex_lock(&lock);
	fputs(count ? "the proxy's latest refusals, the newest last:"
	            : "the proxy has refused nothing since it started",
	      text.stream);
	for (size_t index = 0; index < count; index++)
		fprintf(text.stream, "\n%lld s ago: %s", (long long)(policy_now() - refusals[index].time),
		        refusals[index].text);
	pthread_mutex_unlock(&lock);
	text_finish(&text);
	return text.data;
}
