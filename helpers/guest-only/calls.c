#include "guest-only/calls.h"

#include <err.h>
#include <pthread.h>
#include <stdio.h>
#include <sys/stat.h>

#include "guest-only/caller.h"
#include "guest-only/files.h"
#include "guest-only/store.h"

/* A system call, with its arguments as mkdirat, unlinkat or renameat2 would take them. */
struct call {
	enum { MAKE, REMOVE, RENAME } kind;
	int base;
	uint64_t path;
	unsigned mode_or_flags;
	int new_base;
	uint64_t new_path;
};

static pthread_mutex_t store_lock = PTHREAD_MUTEX_INITIALIZER;

static struct call decode(const struct seccomp_data *data)
{
	const __u64 *given = data->args;

	switch (data->nr) {
	case SYS_mkdir:
		return (struct call){MAKE, AT_FDCWD, given[0], .mode_or_flags = (unsigned)given[1]};
	case SYS_mkdirat:
		return (struct call){MAKE, (int)given[0], given[1], .mode_or_flags = (unsigned)given[2]};
	case SYS_rmdir:
		return (struct call){REMOVE, AT_FDCWD, .path = given[0]};
	case SYS_unlinkat:
		return (struct call){REMOVE, (int)given[0], .path = given[1]};
	case SYS_rename:
		return (struct call){RENAME, AT_FDCWD, given[0], 0, AT_FDCWD, given[1]};
	case SYS_renameat:
		return (struct call){RENAME, (int)given[0], given[1], 0, (int)given[2], given[3]};
	default:
		return (struct call){RENAME,        (int)given[0], given[1], (unsigned)given[4],
		                     (int)given[2], given[3]};
	}
}

static bool is_guest_only(const struct place *place)
{
	return place->folder_length > 0 && place->path[place->folder_length] == '\0';
}

static bool is_inside_guest_only(const struct place *place)
{
	return place->folder_length > 0 && !is_guest_only(place);
}

static bool is_folder(const struct place *place)
{
	struct stat status;

	return fstatat(place->parent, place->name, &status, AT_SYMLINK_NOFOLLOW) == 0 &&
	       S_ISDIR(status.st_mode);
}

static int may_change(const struct caller *caller, const struct place *place)
{
	act_as(caller);

	int error = error_of(faccessat(place->parent, ".", W_OK | X_OK, AT_EACCESS));

	act_as_root();
	return error;
}

static int make_plain(const struct caller *caller, const struct place *place, mode_t mode)
{
	act_as(caller);

	int error = error_of(mkdirat(place->parent, place->name, mode & ~caller->umask));

	act_as_root();
	return error;
}

static int make(const struct caller *caller, const struct place *place, mode_t mode)
{
	int error = make_plain(caller, place, mode);

	if (error == EEXIST)
		return store_cover(place->path) == 0 && store_take_removed(place->path) ? 0 : EEXIST;
	if (error != 0)
		return error;
	error = store_discard(place->path);
	if (error == 0)
		error = store_cover(place->path);
	if (error != 0)
		unlinkat(place->parent, place->name, AT_REMOVEDIR);
	return error;
}

static int remove_covered(const struct caller *caller, const struct place *place)
{
	int error = may_change(caller, place);

	if (error == 0)
		error = store_uncover(place->path);
	if (error == 0)
		return error_of(unlinkat(place->parent, place->name, AT_REMOVEDIR));
	/* The host's own files stay hidden, under an empty folder that counts as removed. */
	return error == EBUSY ? 0 : error;
}

/* Renames a plain folder to a guest-only name. Cargo, for one, makes "target" that way. */
static int rename_to_guest_only(const struct caller *caller, const struct place *from, const struct place *to,
                                unsigned flags)
{
	int error = may_change(caller, from);

	if (error == 0)
		error = make(caller, to, ACCESSPERMS);
	if (error == EEXIST && !(flags & RENAME_NOREPLACE))
		error = is_folder(to) ? 0 : ENOTDIR;
	return error != 0 ? error : store_adopt(from->path, to->path);
}

static int rename_parent(const struct caller *caller, const struct place *from, const struct place *to,
                         unsigned flags)
{
	act_as(caller);

	int error = error_of(renameat2(from->parent, from->name, to->parent, to->name, flags));

	act_as_root();
	if (error == 0 && strcmp(from->path, to->path) != 0 && store_rename(from->path, to->path) != 0)
		warnx("the guest-only folders of a renamed folder will be empty after a restart");
	return error;
}

/* A rename that cannot be done gets EXDEV, on which mv and its like copy and delete instead. */
static int rename_folder(const struct caller *caller, const struct place *from, const struct place *to,
                         unsigned flags)
{
	if (is_guest_only(from) && store_covers(from->path))
		return EXDEV;
	if (!store_holds(from->path))
		return is_guest_only(to) ? rename_to_guest_only(caller, from, to, flags) : CALL_PASSES;
	return to->folder_length > 0 ? EXDEV : rename_parent(caller, from, to, flags);
}

/* Covers a guest-only folder that the host made after the boot, at the first mkdir inside it. */
static void cover_late(const struct place *place)
{
	char folder[PATH_MAX];

	snprintf(folder, sizeof(folder), "%.*s", (int)place->folder_length, place->path);
	if (store_covers(folder))
		return;
	pthread_mutex_lock(&store_lock);
	store_cover(folder);
	pthread_mutex_unlock(&store_lock);
}

static bool concerns_us(const struct settings *settings, const struct caller *caller, const struct call *call,
                        struct place *place, struct place *to)
{
	if (!caller_find(caller, settings, call->base, call->path, place))
		return false;
	if (is_inside_guest_only(place)) {
		if (call->kind == MAKE)
			cover_late(place);
		return false;
	}
	if (call->kind != RENAME)
		return is_guest_only(place);
	return !(call->mode_or_flags & ~(unsigned)RENAME_NOREPLACE) && is_folder(place) &&
	       caller_find(caller, settings, call->new_base, call->new_path, to);
}

static int carry_out(const struct caller *caller, const struct call *call, const struct place *place,
                     const struct place *to)
{
	if (call->kind == MAKE)
		return make(caller, place, call->mode_or_flags);
	if (call->kind == REMOVE)
		return store_covers(place->path) ? remove_covered(caller, place) : CALL_PASSES;
	return rename_folder(caller, place, to, call->mode_or_flags);
}

int calls_handle(const struct settings *settings, const struct seccomp_notif *request)
{
	struct caller caller = {.thread = (pid_t)request->pid};
	struct call call = decode(&request->data);
	struct place place = {.parent = -1}, to = {.parent = -1};
	int result = CALL_PASSES;

	if (concerns_us(settings, &caller, &call, &place, &to) && caller_identify(&caller)) {
		pthread_mutex_lock(&store_lock);
		result = carry_out(&caller, &call, &place, &to);
		pthread_mutex_unlock(&store_lock);
	} else if (call.kind == MAKE && place.parent_is_missing) {
		/* The kernel would look again, and might find a folder that is made but not yet covered. */
		result = ENOENT;
	}
	close_if_open(&place.parent);
	close_if_open(&to.parent);
	return result;
}
