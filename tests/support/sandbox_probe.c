/*
 * Stands in for QEMU or ssh inside their sandbox. Its arguments are pairs, DEED OBJECT, and it
 * prints "done" or "refused" for each. The deed "wait" reads a line first, so that a test can step in.
 */
#include <errno.h>
#include <fcntl.h>
#include <linux/kvm.h>
#include <linux/random.h>
#include <netinet/in.h>
#include <sched.h>
#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <unistd.h>

#define IS(name) (strcmp(deed, name) == 0)

static int try_path(const char *deed, const char *path)
{
	struct sockaddr_un address = {.sun_family = AF_UNIX};
	int bits;

	snprintf(address.sun_path, sizeof(address.sun_path), "%s", path);
	if (IS("see"))
		return access(path, F_OK);
	if (IS("read"))
		return open(path, O_RDONLY);
	if (IS("hold"))
		return open(path, O_RDWR);
	if (IS("write"))
		return close(open(path, O_RDWR));
	if (IS("create"))
		return open(path, O_WRONLY | O_CREAT, 0600);
	if (IS("remove"))
		return unlink(path);
	if (IS("chmod"))
		return chmod(path, 0600);
	if (IS("symlink"))
		return symlink("elsewhere", path);
	if (IS("ioctl"))
		return ioctl(open(path, O_RDONLY), RNDGETENTCNT, &bits);
	/* ENOTTY is the device's own answer, so the request got through. */
	if (IS("kvm-ioctl"))
		return ioctl(open(path, O_RDWR), KVM_GET_API_VERSION, 0) < 0 && errno != ENOTTY ? -1 : 0;
	if (IS("connect"))
		return connect(socket(AF_UNIX, SOCK_STREAM, 0), (struct sockaddr *)&address, sizeof(address));
	if (IS("bind"))
		return bind(socket(AF_UNIX, SOCK_STREAM, 0), (struct sockaddr *)&address, sizeof(address));
	abort();
}

static int try(const char *deed, const char *object)
{
	int number = (int)strtol(object, NULL, 10);
	struct sockaddr_in loopback = {AF_INET, htons((uint16_t)number), {htonl(INADDR_LOOPBACK)}, {0}};
	struct sockaddr *address = (struct sockaddr *)&loopback;

	if (IS("wait"))
		return getchar();
	if (IS("variable"))
		return getenv(object) ? 0 : -1;
	if (IS("signal"))
		return kill(number ? number : getpid(), SIGCONT);
	if (IS("unshare"))
		return unshare(CLONE_FILES);
	if (IS("tcp"))
		return connect(socket(AF_INET, SOCK_STREAM, 0), address, sizeof(loopback));
	if (IS("fast-open"))
		return (int)sendto(socket(AF_INET, SOCK_STREAM, 0), "", 1, MSG_FASTOPEN, address,
		                   sizeof(loopback));
	if (IS("udp"))
		return (int)sendto(socket(AF_INET, SOCK_DGRAM, 0), "", 1, 0, address, sizeof(loopback));
	if (IS("listen"))
		return bind(socket(AF_INET, SOCK_STREAM, 0), address, sizeof(loopback));
	return try_path(deed, object);
}

int main(int count, char **words)
{
	for (int index = 1; index + 1 < count; index += 2) {
		const char *outcome = try(words[index], words[index + 1]) < 0 ? "refused" : "done";

		printf("%s %s %s\n", outcome, words[index], words[index + 1]);
		fflush(stdout);
	}
	return 0;
}
