#include "web/site.h"

#include <fcntl.h>
#include <ftw.h>
#include <glob.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "common/util.h"

static const char settings[] = ".js:text/javascript\n.svg:image/svg+xml\n";

static int remove_entry(const char *path, const struct stat *file, int type, struct FTW *place)
{
	(void)file, (void)type, (void)place;
	remove(path);
	return 0;
}

void site_remove(const char *folder)
{
	nftw(folder, remove_entry, 8, FTW_DEPTH | FTW_PHYS);
}

static void remove_abandoned(void)
{
	glob_t found;

	if (glob("console.*", GLOB_ONLYDIR, NULL, &found) != 0)
		return;
	for (char **folder = found.gl_pathv; *folder; folder++) {
		char *jobs = xasprintf("%s/" FOLDER_JOBS, *folder);

		if (!is_locked(*folder) && !is_locked(jobs))
			site_remove(*folder);
		free(jobs);
	}
	globfree(&found);
}

static bool link_into_site(const struct session *session, const char *target, const char *name)
{
	char *from = xasprintf(SITE_DOCUMENTS "/%s", name), *to = xasprintf("%s/%s", session->root, target);
	bool linked = symlink(to, from) == 0;

	free(from);
	free(to);
	return linked;
}

/* The page itself is left out of the document root: httpd would serve it with no security headers. */
static bool fill(const struct session *session)
{
	int fd = open(SITE_SETTINGS, O_WRONLY | O_CREAT | O_CLOEXEC, 0600);

	return fd >= 0 && write_all(fd, settings, sizeof(settings) - 1) && close(fd) == 0 &&
	       touch(FILE_TABS) && mkdir(FOLDER_JOBS, 0700) == 0 && mkdir(SITE_DOCUMENTS, 0700) == 0 &&
	       mkdir(SITE_DOCUMENTS "/cgi-bin", 0700) == 0 &&
	       link_into_site(session, "web/assets", session->assets) &&
	       link_into_site(session, "build/bin/aibox-web", "cgi-bin/api") &&
	       link_into_site(session, "build/bin/aibox-web", "cgi-bin/index.cgi");
}

void site_create(struct session *session, const char *runtime)
{
	/* Locked, so that a console starting at the same time does not take ours for abandoned. */
	int parent = open(runtime, O_RDONLY | O_DIRECTORY | O_CLOEXEC);

	if (parent < 0 || flock(parent, LOCK_EX) < 0 || fchdir(parent) < 0)
		die_errno("cannot use %s", runtime);
	remove_abandoned();
	snprintf(session->folder, sizeof(session->folder), "%s/console.XXXXXX", runtime);
	if (!mkdtemp(session->folder) || lock_shared(session->folder) < 0 || chdir(session->folder) < 0 ||
	    !fill(session))
		die_errno("cannot make the console's folder in %s", runtime);
	close(parent);
}
