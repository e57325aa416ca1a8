#include "terminal/question.h"

#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "common/util.h"
#include "terminal/child.h"
#include "terminal/keys.h"

/* A key that is held down, or was typed ahead, is no answer. The keyboard has to be still this long. */
#define STILL_MS 700
#define ANSWER_MS 120000

enum { ASKER_PTY = 3, ASKER_TERMINAL = 4 };

void question_prepare(struct question *question, char **asker)
{
	question->asker = asker;
	question->ask =
		mmap(NULL, sizeof(struct ask), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
	if (question->ask == MAP_FAILED)
		die_errno("cannot share memory with the relay");
}

static void stop_output(struct question *question, pid_t pump)
{
	siginfo_t event;

	question->stopped_pump = pump;
	kill(pump, SIGSTOP);
	waitid(P_PID, (id_t)pump, &event, WSTOPPED | WEXITED | WNOWAIT);
}

static void start_asker(struct question *question, const char *kind, int pty, const void *subject,
                        size_t length)
{
	question->process = child_fork(SIGTERM);
	if (question->process > 0)
		return;
	int input = memory_file(subject, length);
	int spare_pty = fcntl(pty, F_DUPFD, ASKER_TERMINAL + 1);
	int terminal = fcntl(STDIN_FILENO, F_DUPFD, ASKER_TERMINAL + 1);

	if (dup2(input, STDIN_FILENO) < 0 || dup2(spare_pty, ASKER_PTY) < 0 ||
	    dup2(terminal, ASKER_TERMINAL) < 0 || setenv("AIBOX_QUESTION", kind, 1) < 0)
		_exit(1);
	closefrom(ASKER_TERMINAL + 1);
	child_execute(question->asker);
}

bool question_about_ask(struct question *question, pid_t output_pump, int pty)
{
	struct ask *ask = question->ask;

	stop_output(question, output_pump);
	if (!ask->time || now_ms() > ask->time + ASK_LIFE_MS) {
		question_ended(question);
		return false;
	}
	ask->time = 0;
	start_asker(question, "ask", pty, ask->text, MIN(ask->length, ASK_BYTES));
	return true;
}

void question_about_drop(struct question *question, pid_t output_pump, int pty, const void *bytes,
                         size_t length)
{
	stop_output(question, output_pump);
	start_asker(question, "drop", pty, bytes, length);
}

void question_ended(struct question *question)
{
	if (question->stopped_pump > 0)
		kill(question->stopped_pump, SIGCONT);
	question->process = question->stopped_pump = 0;
}

bool question_await_yes(void)
{
	struct keys keys = {0};
	uint8_t data[4096];
	long long ready = now_ms() + STILL_MS, end = now_ms() + ANSWER_MS;

	prctl(PR_SET_PDEATHSIG, SIGKILL);
	while (poll(&(struct pollfd){STDIN_FILENO, POLLIN, 0}, 1, (int)MAX(end - now_ms(), 0)) > 0) {
		ssize_t length = read(STDIN_FILENO, data, sizeof(data));
		enum key key = length > 0 ? keys_take(&keys, data, (size_t)length, now_ms()) : KEY_OTHER;

		if (key == KEY_OTHER)
			return false;
		if (key == KEY_YES && now_ms() >= ready)
			return true;
		if (key == KEY_YES)
			ready = now_ms() + STILL_MS;
	}
	return false;
}
