/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Reading slurmd's list of the node's jobs, in each of its layouts. */
#include "janitor/steps/cred_state.h"

#include <fcntl.h>
#include <sys/stat.h>

#include "common/util/file.h"
#include "common/util/text.h"

/* Slurm's protocol versions. Before 24.11 the file does not name one. */
#define VERSION_24_11 (42 << 8)
#define VERSION_25_11 (44 << 8)
#define VERSION_26_05 (45 << 8)
#define VERSION_26_11 (46 << 8)

/* The smallest layout of an entry has a job's id and three times. */
#define ENTRY_BYTES_MIN 28
#define CRED_STATE_BYTES_MAX (64 << 20)
/*
 * A time beyond this, in the year 36812, shows that the layout is not the one
 * that we expect. Bytes that are read at the wrong offset soon give such a
 * time.
 */
#define TIME_MAX_S (UINT64_C(1) << 40)

struct cursor {
	const uint8_t *at;
	size_t left;
	bool is_short; /* true once a read has gone past the end */
};

/*
 * Take the next number, which Slurm packs with its highest byte first. Past the
 * end of the file, this returns 0 and sets is_short.
 */
static uint64_t take_number(struct cursor *cursor, size_t bytes)
{
	uint64_t number = 0;

	cursor->is_short = cursor->is_short || bytes > cursor->left;
	for (; bytes && !cursor->is_short; bytes--, cursor->left--)
		number = number << 8 | *cursor->at++;
	return number;
}

static bool take_entry(struct cursor *cursor, uint64_t version,
		       struct job_entry *entry)
{
	if (version >= VERSION_25_11)
		entry->sluid = take_number(cursor, 8);
	entry->job_id = (uint32_t)take_number(cursor, 4);
	if (version >= VERSION_25_11)
		/* Skip a step's id and its component. */
		take_number(cursor, 8);
	entry->revoked_s = take_number(cursor, 8);
	entry->added_s = take_number(cursor, 8);
	take_number(cursor, 8); /* skip the time at which the entry expires */
	if (version >= VERSION_26_05)
		/* Skip the time before which credentials are refused. */
		take_number(cursor, 8);
	return !cursor->is_short && entry->revoked_s < TIME_MAX_S &&
	       entry->added_s < TIME_MAX_S;
}

static int by_ids(const void *left, const void *right)
{
	const struct job_entry *one = left;
	const struct job_entry *other = right;

	return one->sluid != other->sluid ?
		       order_of(one->sluid, other->sluid) :
		       order_of(one->job_id, other->job_id);
}

void job_list_sort(struct job_list *list)
{
	qsort(list->entries, list->count, sizeof(list->entries[0]), by_ids);
}

size_t job_list_seek(const struct job_list *list, uint64_t sluid,
		     uint32_t job_id)
{
	const struct job_entry key = { .job_id = job_id, .sluid = sluid };
	size_t low = 0;

	for (size_t high = list->count; low < high;) {
		size_t middle = low + (high - low) / 2;

		if (by_ids(&list->entries[middle], &key) < 0)
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

static int parse(struct cursor cursor, struct job_list **list)
{
	struct job_list *parsed;
	bool is_whole = true;
	/*
	 * From Slurm 24.11, the file starts with a version of 2 bytes and a
	 * count of 4. Before, it starts with the count. The count's two high
	 * bytes are 0 on any real node, so such a file reads as version 0.
	 */
	uint64_t version = take_number(&cursor, 2);
	uint64_t count = take_number(&cursor, version ? 4 : 2);

	if (version > VERSION_26_11)
		return -EPROTONOSUPPORT;
	if ((version && version < VERSION_24_11) ||
	    count > cursor.left / ENTRY_BYTES_MIN)
		return -EBADMSG;
	parsed =
		calloc(1, sizeof(*parsed) + count * sizeof(parsed->entries[0]));
	if (!parsed)
		return -ENOMEM;
	while (is_whole && parsed->count < count)
		is_whole = take_entry(&cursor, version,
				      &parsed->entries[parsed->count++]);
	/* A list of credentials follows. Check only that its count is there. */
	take_number(&cursor, 4);
	if (!is_whole || cursor.is_short) {
		free(parsed);
		return -EBADMSG;
	}
	job_list_sort(parsed);
	*list = parsed;
	return 0;
}

/*
 * Whether the file at path was missing only because slurmd is replacing it.
 * slurmd writes path.new, unlinks path, links the new file there, and unlinks
 * path.new. So one of the two names exists if they are tried in this order,
 * unless a second save has come in between.
 */
static bool is_being_replaced(const char *path)
{
	struct text new_path = { 0 };

	text_add(&new_path, "%s.new", path);
	return access(new_path.str, F_OK) == 0 || access(path, F_OK) == 0;
}

int cred_state_read(const char *spool_dir, struct job_list **list)
{
	scoped_free uint8_t *bytes = NULL;
	scoped_close int fd = -EBADF;
	struct text path = { 0 };
	struct stat status;
	ssize_t size;

	text_add(&path, "%s/" CRED_STATE_FILE, spool_dir);
	fd = file_open(AT_FDCWD, path.str, O_RDONLY);
	if (fd == -ENOENT && is_being_replaced(path.str))
		return -EAGAIN;
	if (fd < 0)
		return fd;
	if (fstat(fd, &status) < 0)
		return last_error();
	if (status.st_size <= 0 || status.st_size > CRED_STATE_BYTES_MAX)
		return -EBADMSG;
	bytes = malloc((size_t)status.st_size);
	if (!bytes)
		return -ENOMEM;
	size = read(fd, bytes, (size_t)status.st_size);
	if (size < 0)
		return last_error();
	return parse((struct cursor){ .at = bytes, .left = (size_t)size },
		     list);
}
