/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Shared memory and tmpfs pages that outlive their job.
 *
 * An entry is named "memory.JOB.INODE". It has the job's fields, and these:
 *
 *   cgroup, inode   the path and the inode of the job's cgroup
 *   shmem_bytes     the job's figure
 *   total_before    the lower bound of the total when the step ended
 *   total_doubt     how much higher the upper bound was
 *
 * Only an open entry has the last two.
 */
#include "common/leftovers/shared_memory.h"

#include <fcntl.h>
#include <inttypes.h>
#include <sys/stat.h>

#include "common/cgroup/scan.h"
#include "common/cgroup/thresholds.h"
#include "common/leftovers/ledger.h"
#include "common/leftovers/thresholds.h"
#include "common/proc/proc.h"
#include "common/util/file.h"
#include "common/util/text.h"

#define KIND "memory"

struct bounds {
	uint64_t least;
	uint64_t most;
};

/* One reading of the figures. The total is all_bytes less live_bytes. */
struct balance {
	const struct layout *layout;
	uint64_t all_bytes; /* the figure of Slurm's top cgroup */
	uint64_t live_bytes; /* the sum for the jobs and daemons below that */
};

static struct text locate(const struct layout *layout, const char *path)
{
	struct text location = { 0 };

	text_add(&location, "%s%s%s", layout->mount,
		 layout->hierarchy == HIERARCHY_V1 ? "/memory" : "", path);
	return location;
}

static uint64_t shmem_of(const struct layout *layout, const char *path,
			 const char *child)
{
	struct text file = locate(layout, path);
	uint64_t bytes = 0;

	text_add(&file, "/%s/memory.stat", child);
	file_read_key(AT_FDCWD, file.str,
		      backend_for(layout->hierarchy)->shmem_key, &bytes);
	return bytes;
}

/*
 * Slurm's top cgroup is its scope on v2, and "slurm" on v1. Its children
 * "system" and "slurmd" hold Slurm's own daemons.
 */
static int add_to_balance(const char *path, enum scan_level level, void *data)
{
	struct balance *balance = data;
	const struct layout *layout = balance->layout;
	const enum scan_level top_level =
		layout->hierarchy == HIERARCHY_V2 ? SCAN_INNER : SCAN_OUTER;

	if (level == SCAN_JOB)
		balance->live_bytes += shmem_of(layout, path, ".");
	if (level != top_level)
		return 0;
	balance->all_bytes += shmem_of(layout, path, ".");
	balance->live_bytes += shmem_of(layout, path, "system") +
			       shmem_of(layout, path, "slurmd");
	return 0;
}

static struct balance take_balance(const struct shared_memory *left)
{
	struct balance balance = { .layout = left->layout };

	scan_all(&(struct scan){ .layout = left->layout,
				 .node = left->node,
				 .visit = add_to_balance,
				 .data = &balance });
	return balance;
}

/*
 * The least and the most that the total can be. The figures are read one after
 * the other, while jobs make and remove files. So take the balance twice, and
 * allow for what has changed in between.
 */
static struct bounds total_bounds(const struct shared_memory *left)
{
	const struct balance first = take_balance(left);
	const struct balance second = take_balance(left);
	const uint64_t all_low = MIN(first.all_bytes, second.all_bytes);
	const uint64_t all_high = MAX(first.all_bytes, second.all_bytes);
	const uint64_t live_low = MIN(first.live_bytes, second.live_bytes);
	const uint64_t live_high = MAX(first.live_bytes, second.live_bytes);

	return (struct bounds){ .least = growth(live_high, all_low),
				.most = growth(live_low, all_high) };
}

uint64_t shared_memory_total(const struct shared_memory *left)
{
	return total_bounds(left).most;
}

/*
 * A job's cgroup is removed whenever the job has no step on the node, and is
 * made again for its next step. Each of those cgroups can leave memory, so the
 * entry's name has the cgroup's inode.
 */
void shared_memory_enter(const struct shared_memory *left,
			 const struct stepcg *cg,
			 const struct event_source *source)
{
	struct event_source job = *source;
	struct json_object *entry;
	struct text name = { 0 };
	struct text path = { 0 };
	struct bounds total;
	struct stat status;
	uint64_t bytes = 0;

	if (fstat(cg->job_memory_fd, &status) < 0 ||
	    file_read_key(cg->job_memory_fd, "memory.stat",
			  cg->backend->shmem_key, &bytes) < 0)
		return;
	text_add(&name, KIND ".%u.%ju", source->job_id,
		 (uintmax_t)status.st_ino);
	if (bytes < LEFTOVER_BYTES_MIN) {
		ledger_remove(left->spool_dir, name.str);
		return;
	}
	text_add(&path, "%s", cg->path);
	path_cut_last(path.str);
	*job.step = '\0';
	entry = json_object_new_object();
	event_set_source(entry, &job);
	field_set_text(entry, "cgroup", path.str);
	field_set_number(entry, "inode", status.st_ino);
	field_set_number(entry, "shmem_bytes", bytes);
	total = total_bounds(left);
	field_set_number(entry, "total_before", total.least);
	field_set_number(entry, "total_doubt", total.most - total.least);
	ledger_put(left->spool_dir, name.str, entry);
}

static bool is_open(struct json_object *entry)
{
	return json_object_object_get(entry, "total_before");
}

void shared_memory_each_open(const struct shared_memory *left,
			     void (*visit)(const struct event_source *job,
					   void *data),
			     void *data)
{
	scoped_json struct json_object *entries =
		ledger_read(left->spool_dir, KIND);
	struct json_object_iter at;
	struct event_source job;

	if (!entries)
		return;
	json_object_object_foreachC (entries, at) {
		event_get_source(at.val, &job);
		if (is_open(at.val))
			visit(&job, data);
	}
}

/* The upper bound of the total at the time when an open entry was made. */
static uint64_t highest_total_at(struct json_object *entry)
{
	return field_number(entry, "total_before") +
	       field_number(entry, "total_doubt");
}

/*
 * The most that can be left of an entry's memory, given the present total.
 *
 * Later open entries record the totals of their own time. Memory that had gone
 * by then cannot have come back, so the lowest of all those totals counts.
 */
static uint64_t bytes_at_most(struct json_object *entries,
			      struct json_object *entry, uint64_t total)
{
	struct json_object_iter at;
	uint64_t before = field_number(entry, "total_before");
	uint64_t noted_ms = field_number(entry, "noted_ms");

	/*
	 * The total includes this entry's memory only once the job's cgroup has
	 * been removed. Ignore totals that may have been read before that.
	 */
	if (is_open(entry))
		noted_ms += SETTLE_MS;
	json_object_object_foreachC (entries, at)
		if (is_open(at.val) &&
		    field_number(at.val, "noted_ms") > noted_ms)
			total = MIN(total, highest_total_at(at.val));
	/*
	 * If the total has not grown, the job's memory has gone. If it has, the
	 * job may have left more than the growth, since another job's memory
	 * may have been freed meanwhile. For a settled entry, before is 0.
	 */
	if (growth(before, total) < LEFTOVER_BYTES_MIN)
		return 0;
	return MIN(field_number(entry, "shmem_bytes"), total);
}

/*
 * Store the entry as settled, with this figure and the present time. If the
 * figure is too small to matter, remove the entry.
 */
static void write_settled(const struct shared_memory *left, const char *name,
			  struct json_object *entry, uint64_t bytes)
{
	scoped_json struct json_object *copy = NULL;

	if (bytes < LEFTOVER_BYTES_MIN) {
		ledger_remove(left->spool_dir, name);
		return;
	}
	if (json_object_deep_copy(entry, &copy, NULL) < 0)
		return;
	json_object_object_del(copy, "total_before");
	json_object_object_del(copy, "total_doubt");
	json_object_object_del(copy, "noted_ms");
	field_set_number(copy, "shmem_bytes", bytes);
	ledger_put(left->spool_dir, name, json_object_get(copy));
}

static bool is_open_for(struct json_object *entry, uint32_t job_id)
{
	return is_open(entry) && field_number(entry, "job") == job_id;
}

uint64_t shared_memory_left_by(const struct shared_memory *left,
			       uint32_t job_id)
{
	scoped_json struct json_object *entries =
		ledger_read(left->spool_dir, KIND);
	struct json_object_iter at;
	uint64_t sum = 0;
	uint64_t total;

	if (!entries || !json_object_object_length(entries))
		return 0;
	total = shared_memory_total(left);
	json_object_object_foreachC (entries, at) {
		uint64_t bytes = bytes_at_most(entries, at.val, total);

		if (is_open_for(at.val, job_id) && bytes >= LEFTOVER_BYTES_MIN)
			sum += bytes;
	}
	return MIN(sum, total);
}

/* Whether entry is settled, and bytes is clearly less than its figure. */
static bool has_shrunk(struct json_object *entry, uint64_t bytes)
{
	return !is_open(entry) && bytes + LEFTOVER_BYTES_MIN / 2 <
					  field_number(entry, "shmem_bytes");
}

void shared_memory_settle(const struct shared_memory *left, uint32_t job_id)
{
	scoped_json struct json_object *entries =
		ledger_read(left->spool_dir, KIND);
	struct json_object_iter at;
	uint64_t total;

	if (!entries || !json_object_object_length(entries))
		return;
	total = shared_memory_total(left);
	json_object_object_foreachC (entries, at) {
		uint64_t bytes = bytes_at_most(entries, at.val, total);

		if (is_open_for(at.val, job_id) || has_shrunk(at.val, bytes))
			write_settled(left, at.key, at.val, bytes);
	}
	ledger_trim(left->spool_dir, KIND);
}

/*
 * Whether the entry's cgroup still exists. Its memory is then a running job's,
 * and not a leftover.
 */
static bool has_cgroup(const struct shared_memory *left,
		       struct json_object *entry)
{
	struct stat status;

	return stat(locate(left->layout, field_text(entry, "cgroup")).str,
		    &status) == 0 &&
	       status.st_ino == field_number(entry, "inode");
}

/* A job with several entries is listed once, with their sum. */
static void add_holder(struct json_object *holders, struct json_object *entry,
		       uint64_t bytes, uint64_t total)
{
	struct json_object *holder = NULL;
	struct event_source job;

	event_get_source(entry, &job);
	for (size_t i = 0; (holder = json_object_array_get_idx(holders, i));
	     i++)
		if (field_number(holder, "job") == job.job_id)
			break;
	if (holder) {
		uint64_t sum = bytes + field_number(holder, "shmem_bytes");

		field_set_number(holder, "shmem_bytes", MIN(total, sum));
		return;
	}
	holder = json_object_new_object();
	event_set_source(holder, &job);
	field_set_number(holder, "shmem_bytes", bytes);
	array_append(holders, holder);
}

static int largest_first(const void *left, const void *right)
{
	uint64_t a =
		field_number(*(struct json_object *const *)left, "shmem_bytes");
	uint64_t b = field_number(*(struct json_object *const *)right,
				  "shmem_bytes");

	return order_of(b, a);
}

struct json_object *shared_memory_holders(const struct shared_memory *left,
					  uint64_t total)
{
	scoped_json struct json_object *entries =
		ledger_read(left->spool_dir, KIND);
	struct json_object *holders = json_object_new_array();
	struct json_object_iter at;

	if (!entries || !holders)
		return holders;
	json_object_object_foreachC (entries, at) {
		uint64_t bytes = bytes_at_most(entries, at.val, total);

		if (bytes >= LEFTOVER_BYTES_MIN && !has_cgroup(left, at.val))
			add_holder(holders, at.val, bytes, total);
	}
	json_object_array_sort(holders, largest_first);
	return holders;
}
