#include "common/confine.h"

#include <err.h>
#include <linux/capability.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "common/util.h"

void confine_drop_capabilities(void)
{
	struct __user_cap_header_struct header = {.version = _LINUX_CAPABILITY_VERSION_3};
	struct __user_cap_data_struct none[_LINUX_CAPABILITY_U32S_3] = {{0}};

	if (syscall(SYS_capset, &header, none) < 0)
		die_errno("cannot drop capabilities");
}

void confine(const struct confinement *confinement)
{
	bool files = confinement->system_files || confinement->read_paths || confinement->write_paths;

	if (prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) < 0)
		die_errno("cannot give up new privileges");
	if (confine_landlock_abi() > 0)
		confine_paths(confinement);
	else if (files)
		warnx("warning: this kernel has no Landlock, so this helper can open any of your files");
	confine_drop_capabilities();
	confine_calls(files, confinement->network);
}
