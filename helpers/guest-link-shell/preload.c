/*
 * Preloaded into the link's sshd, and into none of its sessions. sshd hands every command to the
 * account's login shell, and has no setting for another. The account is the user's to change, so
 * the link sees it with a shell of ours, and never locked or expired.
 */
#include <pwd.h>
#include <shadow.h>
#include <stddef.h>

struct passwd *getpwnam(const char *name)
{
	static char shell[] = "/run/aibox/bin/link-shell", no_password[] = "*", text[4096];
	static struct passwd account;
	struct passwd *found;

	if (getpwnam_r(name, &account, text, sizeof(text), &found) != 0 || !found)
		return NULL;
	account.pw_shell = shell;
	account.pw_passwd = no_password;
	return &account;
}

struct spwd *getspnam(const char *name)
{
	(void)name;
	return NULL;
}
