#include "terminal/relay.h"

#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <sys/ioctl.h>
#include <sys/prctl.h>
#include <sys/signalfd.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "common/process.h"
#include "common/signals.h"
#include "common/util.h"
#include "terminal/child.h"
#include "terminal/keyboard.h"
#include "terminal/keys.h"
#include "terminal/pump.h"
#include "terminal/question.h"

/* No event reports a change of a pty's modes, so they are polled until the session begins. */
#define MODES_POLL_MS 4
/* For the command to end once it has been told to, and for a terminal that takes no more output. */
#define GRACE_SECONDS 2
#define OUTPUTS 2
#define REDRAW_MICROSECONDS 200000

/* stdout or stderr. */
struct output {
	int terminal; /* -1 if it is none, and then the command gets it as it is */
	int pipe_fd;
	pid_t pump;
};

struct relay {
	struct output outputs[OUTPUTS];
	struct keyboard keyboard;
	struct offer *offer;
	struct question question;
	bool with_keys, cut_off;
	pid_t command, keys_pump;
	int signals, presses, finish, status;
	long long give_up;
};

static int take_signals(void)
{
	static const int numbers[] = {SIGWINCH, SIGHUP, SIGTERM, SIGINT, SIGQUIT, SIGTSTP, SIGCONT, SIGPIPE};

	return signals_watch(numbers, COUNT_OF(numbers));
}

static void make_pipe(int ends[2])
{
	if (pipe2(ends, O_CLOEXEC) < 0)
		die_errno("cannot make a pipe");
}

/* One terminal gets one filter, as two could each pass half a sequence. TIOCGDEV resolves /dev/tty. */
static bool outputs_share_terminal(void)
{
	unsigned first, second;

	return ioctl(STDOUT_FILENO, TIOCGDEV, &first) == 0 && ioctl(STDERR_FILENO, TIOCGDEV, &second) == 0 &&
	       first == second;
}

static void start_outputs(struct relay *relay)
{
	int finish[2], ends[2];

	make_pipe(finish);
	for (int index = 0; index < OUTPUTS; index++) {
		struct output *output = &relay->outputs[index];
		int fd = STDOUT_FILENO + index;

		*output = (struct output){.terminal = isatty(fd) ? fd : -1, .pipe_fd = -1};
		if (fd == STDERR_FILENO && outputs_share_terminal()) {
			output->pipe_fd = relay->outputs[0].pipe_fd;
		} else if (output->terminal >= 0) {
			make_pipe(ends);
			output->pump =
				pump_output(ends[0], fd, finish[0], index == 0 ? relay->question.ask : NULL);
			output->pipe_fd = ends[1];
			close(ends[0]);
		}
	}
	close(finish[0]);
	relay->finish = finish[1];
}

static void start_command(struct relay *relay, char **command)
{
	relay->command = child_fork(SIGTERM);
	if (relay->command > 0)
		return;
	if (relay->with_keys && dup2(relay->keyboard.slave, STDIN_FILENO) < 0)
		_exit(1);
	for (int index = 0; index < OUTPUTS; index++) {
		const struct output *output = &relay->outputs[index];

		if (output->terminal >= 0 && dup2(output->pipe_fd, output->terminal) < 0)
			_exit(1);
	}
	child_execute(command);
}

static bool awaits_keys(const struct relay *relay)
{
	return relay->with_keys && !relay->keyboard.taken && relay->command && !relay->give_up;
}

static void start_keys(struct relay *relay)
{
	int ends[2];

	if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends) < 0)
		die_errno("cannot make a socket pair");
	relay->keys_pump = pump_keys(STDIN_FILENO, relay->keyboard.master, ends[1]);
	relay->presses = ends[0];
	close(ends[1]);
	keyboard_take(&relay->keyboard);
}

static void send_signal(pid_t pid, int number)
{
	if (pid > 0)
		kill(pid, number);
}

static void end_early(struct relay *relay, int number)
{
	relay->cut_off = true;
	send_signal(relay->command, number);
	if (!relay->give_up)
		relay->give_up = now_ms() + GRACE_SECONDS * 1000;
}

static void command_ended(struct relay *relay, int status)
{
	relay->command = 0;
	relay->status = exit_status_of(status);
	relay->cut_off |= !WIFEXITED(status);
	send_signal(relay->keys_pump, SIGKILL);
	send_signal(relay->question.process, SIGTERM);
	offer_close(relay->offer);
	close(relay->finish);
}

static void resize(const struct relay *relay)
{
	if (!relay->with_keys)
		return;
	keyboard_copy_size(&relay->keyboard);
	/* Signal it again: it may have had the terminal's SIGWINCH before the pty had the new size. */
	send_signal(relay->command, SIGWINCH);
}

static void answer_press(const struct relay *relay, bool passes)
{
	write_all(relay->presses, &(uint8_t){passes}, 1);
}

/* A full-screen program lost its picture to the question, and draws it again only when its size changes. */
static void asker_ended(struct relay *relay, int status)
{
	question_ended(&relay->question);
	if (status == QUESTION_TOOK_KEYS || status == QUESTION_LEFT_KEYS) {
		keyboard_narrow(&relay->keyboard);
		send_signal(relay->command, SIGWINCH);
		usleep(REDRAW_MICROSECONDS);
		resize(relay);
	}
	answer_press(relay, status != QUESTION_TOOK_KEYS);
}

static void reap(struct relay *relay)
{
	int status;

	for (pid_t pid; (pid = waitpid(-1, &status, WNOHANG)) > 0;) {
		pid_t *pumps[] = {&relay->keys_pump, &relay->outputs[0].pump, &relay->outputs[1].pump};

		if (pid == relay->command)
			command_ended(relay, status);
		if (pid == relay->question.process)
			asker_ended(relay, exit_status_of(status));
		for (size_t index = 0; index < COUNT_OF(pumps); index++) {
			if (pid != *pumps[index])
				continue;
			*pumps[index] = 0;
			if (relay->command)
				end_early(relay, SIGHUP);
		}
	}
}

static void resume(struct relay *relay)
{
	if (relay->keyboard.taken)
		keyboard_take(&relay->keyboard);
	resize(relay);
}

static void suspend(struct relay *relay)
{
	sigset_t stop;

	keyboard_give_back(&relay->keyboard);
	sigemptyset(&stop);
	sigaddset(&stop, SIGTSTP);
	raise(SIGTSTP);
	sigprocmask(SIG_UNBLOCK, &stop, NULL);
	sigprocmask(SIG_BLOCK, &stop, NULL);
	resume(relay);
}

static void handle_signals(struct relay *relay)
{
	struct signalfd_siginfo received;

	while (read(relay->signals, &received, sizeof(received)) == sizeof(received)) {
		int number = (int)received.ssi_signo;

		if (number == SIGCHLD)
			reap(relay);
		else if (number == SIGWINCH)
			resize(relay);
		else if (number == SIGTSTP)
			suspend(relay);
		else if (number == SIGCONT)
			resume(relay);
		else if (number == SIGHUP || number == SIGTERM)
			end_early(relay, number);
		else if (number != SIGPIPE)
			send_signal(relay->command, number);
	}
}

/* The pump passes Ctrl+V on only after our answer, so the socket is ready when the guest asks. */
static void handle_press(struct relay *relay)
{
	char press[1 + KEYS_DROP_BYTES];
	ssize_t length = read(relay->presses, press, sizeof(press));
	struct question *question = &relay->question;
	pid_t output = relay->outputs[0].pump;
	bool may_ask = relay->command && question->ask && output;

	if (length < 1) {
		close(relay->presses);
		relay->presses = -1;
		return;
	}
	if (press[0] == PRESS_PASTE && relay->command)
		offer_open(relay->offer);
	if (press[0] == PRESS_DROP && may_ask)
		question_about_drop(question, output, relay->keyboard.master, press + 1, (size_t)length - 1);
	else if (press[0] != PRESS_YES || !may_ask ||
	         !question_about_ask(question, output, relay->keyboard.master))
		answer_press(relay, true);
}

static int time_to_wait(const struct relay *relay)
{
	long long deadline = relay->give_up, now = now_ms();

	if (awaits_keys(relay))
		return MODES_POLL_MS;
	if (!deadline && relay->offer->listener >= 0)
		deadline = relay->offer->deadline;
	if (!deadline)
		return -1;
	return deadline > now ? (int)(deadline - now) : 0;
}

static void await_event(struct relay *relay)
{
	enum { SIGNALS, PRESSES, OFFER, FIRST_TERMINAL };
	/* A closed terminal sends SIGHUP only to its session's leader, which may not pass it on. */
	struct pollfd watched[] = {
		{relay->signals, POLLIN, 0},         {relay->presses, POLLIN, 0},
		{relay->offer->listener, POLLIN, 0}, {relay->with_keys ? STDIN_FILENO : -1, 0, 0},
		{relay->outputs[0].terminal, 0, 0},  {relay->outputs[1].terminal, 0, 0}};

	poll(watched, relay->give_up ? FIRST_TERMINAL : COUNT_OF(watched), time_to_wait(relay));
	if (relay->offer->listener >= 0 && (watched[OFFER].revents || now_ms() >= relay->offer->deadline))
		offer_settle(relay->offer);
	if (watched[PRESSES].revents)
		handle_press(relay);
	if (watched[SIGNALS].revents)
		handle_signals(relay);
	for (size_t index = FIRST_TERMINAL; index < COUNT_OF(watched); index++)
		if (watched[index].revents && !relay->give_up)
			end_early(relay, SIGHUP);
}

static bool is_over(const struct relay *relay)
{
	if (relay->give_up && now_ms() >= relay->give_up)
		return true;
	return !relay->command && !relay->keys_pump && !relay->outputs[0].pump && !relay->outputs[1].pump;
}

static void clean_up(struct relay *relay)
{
	send_signal(relay->command, SIGKILL);
	send_signal(relay->keys_pump, SIGKILL);
	for (int index = 0; index < OUTPUTS; index++)
		send_signal(relay->outputs[index].pump, SIGKILL);
	offer_close(relay->offer);
	keyboard_give_back(&relay->keyboard);
	if (relay->cut_off && relay->keyboard.taken && relay->outputs[0].terminal >= 0) {
		alarm(GRACE_SECONDS);
		terminal_reset_modes(STDOUT_FILENO);
	}
}

int relay_run(char **command, bool with_keys, struct offer *offer, char **asker)
{
	struct relay relay = {.with_keys = with_keys, .offer = offer, .presses = -1, .status = 128 + SIGKILL};

	relay.signals = take_signals();
	prctl(PR_SET_PDEATHSIG, SIGHUP);
	if (with_keys)
		keyboard_open(&relay.keyboard);
	if (with_keys && asker)
		question_prepare(&relay.question, asker);
	start_outputs(&relay);
	start_command(&relay, command);
	while (!is_over(&relay)) {
		await_event(&relay);
		if (awaits_keys(&relay) && keyboard_is_wanted(&relay.keyboard))
			start_keys(&relay);
	}
	clean_up(&relay);
	return relay.status;
}
