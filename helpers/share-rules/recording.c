#include "share-rules/recording.h"

#include <pthread.h>
#include <string.h>
#include <sys/param.h>

#include "share-rules/tables.h"

/* Held across the call, or a second thread would take the first one's change for the host's. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static bool has_journal;

void recording_start(const char *journal_folder)
{
	has_journal = tables_start(journal_folder);
}

static bool put_path(const struct touch *touch, struct journal_record record)
{
	return tables_put(touch->place.path, strlen(touch->place.path) + 1, record);
}

/* A file that is not as and where the guest left it was changed by another, at its ctime. */
static int64_t last_change_by_host(struct touch *touch)
{
	const struct journal_file *file = &touch->before;

	if (!file->exists || file->is_folder)
		return 0;

	struct journal_record record = tables_get(&file->inode, sizeof(file->inode));
	bool was_moved =
		journal_was_moved(&record, file, touch->place.path) && !export_deleted_ending(&touch->place);

	return record.guest && record.stamp == file->stamp && !was_moved ? record.host : file->changed;
}

static bool begin_touch(struct touch *touch, bool moves)
{
	struct journal_record *record = &touch->during;
	int64_t mark = tables_mark();

	touch->host = last_change_by_host(touch);
	*record = touch->earlier = tables_get(touch->place.path, strlen(touch->place.path) + 1);
	if (record->guest < mark && touch->before.exists)
		record->existed = mark;
	if (touch->before.exists && !record->exists)
		record->arrived = mark;
	/* What the guest left here since the mark has been deleted by another. */
	if (record->guest == mark && record->exists && !touch->before.exists &&
	    !tables_moved_above(touch->place.path))
		record->host = MAX(record->host, mark);
	if (moves)
		record->moved = mark;
	record->host = MAX(record->host, touch->host);
	record->guest = mark;
	/* This is what a call mostly leaves, which saves a second write. */
	record->exists = !*touch->target.name || !touch->before.exists;
	return put_path(touch, *record);
}

bool recording_begin(struct recording *recording, const struct target *targets, size_t count, bool moves)
{
	bool recorded = true;

	recording->count = 0;
	recording->moves = false;
	if (!has_journal)
		return true;
	pthread_mutex_lock(&lock);
	for (size_t i = 0; i < count; i++) {
		struct touch *touch = &recording->touches[recording->count];

		touch->target = targets[i];
		export_locate(&touch->place, targets[i].fd, targets[i].name);
		if (touch->place.whereabouts == UNKNOWN)
			recorded &= tables_note_loss();
		if (touch->place.whereabouts != IN_MOUNT)
			continue;
		touch->before = journal_look(targets[i].fd, targets[i].name);
		recording->moves |= moves && touch->before.is_folder;
		/* A file that has no name any more is in no folder. */
		recording->count += !touch->before.exists || touch->before.links > 0;
	}
	for (size_t i = 0; i < recording->count; i++)
		recorded &= begin_touch(&recording->touches[i], recording->moves);
	if (!recorded)
		recording_end(recording, false);
	return recorded;
}

static bool same_file(const struct journal_file *a, const struct journal_file *b)
{
	return a->exists && b->exists && memcmp(&a->inode, &b->inode, sizeof(a->inode)) == 0;
}

static void put_file(const struct recording *recording, struct touch *touch, const struct journal_file *file)
{
	struct journal_record record = {.guest = tables_mark()};

	record.has_other_name =
		tables_get(&file->inode, sizeof(file->inode)).has_other_name ||
		(recording->count == 1 && (file->links > 1 || export_deleted_ending(&touch->place)));
	record.stamp = file->stamp;
	record.place = journal_place(touch->place.path);
	record.changed = file->changed;
	for (size_t i = 0; i < recording->count; i++)
		if (same_file(&recording->touches[i].before, file))
			record.host = recording->touches[i].host;
	tables_put(&file->inode, sizeof(file->inode), record);
}

/* Without a time of birth, the next file that gets this number would pass for the guest's. */
static void forget_deleted(const struct journal_file *file)
{
	if (file->exists && !file->inode.born && file->links == 1 &&
	    tables_get(&file->inode, sizeof(file->inode)).guest)
		tables_put(&file->inode, sizeof(file->inode), (struct journal_record){0});
}

/* The mark is read anew, since a reader may have set one, and looked at the file, during the call. */
static void end_touch(const struct recording *recording, struct touch *touch)
{
	struct journal_file after = journal_look(touch->target.fd, touch->target.name);

	touch->during.guest = tables_mark();
	touch->during.exists = after.exists;
	if (recording->moves)
		touch->during.moved = touch->during.guest;
	put_path(touch, touch->during);
	if (after.exists && !after.is_folder)
		put_file(recording, touch, &after);
}

/* A call can fail halfway, as an allocation does that fills the disk. */
static bool changed_all_the_same(const struct recording *recording)
{
	const struct touch *touch = &recording->touches[0];

	return recording->count > 0 && !*touch->target.name &&
	       journal_look(touch->target.fd, "").stamp != touch->before.stamp;
}

void recording_end(struct recording *recording, bool succeeded)
{
	if (!has_journal)
		return;
	succeeded = succeeded || changed_all_the_same(recording);
	for (size_t i = 0; i < recording->count && succeeded; i++)
		if (*recording->touches[i].target.name)
			forget_deleted(&recording->touches[i].before);
	for (size_t i = 0; i < recording->count; i++) {
		if (succeeded)
			end_touch(recording, &recording->touches[i]);
		else
			put_path(&recording->touches[i], recording->touches[i].earlier);
	}
	pthread_mutex_unlock(&lock);
}
