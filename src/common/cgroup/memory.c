/* SPDX-License-Identifier: GPL-2.0-or-later */
/* A step's memory: its limits and counters. */
#include "common/cgroup/memory.h"

#include <string.h>

#include "common/cgroup/features.h"
#include "common/cgroup/thresholds.h"
#include "common/cgroup/tree.h"
#include "common/util/file.h"
#include "common/util/text.h"
#include "common/proc/proc.h"

/*
 * v1 shows "no limit" as a number just below 2^63. Any limit above LIMIT_MAX is
 * taken to mean that.
 */
#define LIMIT_MAX (UINT64_C(1) << 62)

void memory_choose_counters(struct stepcg *cg)
{
	cg->local_events =
		faccessat(cg->memory_fd, "memory.events.local", F_OK, 0) < 0 ||
		features_have_local_events();
}

bool memory_is_accounted(const struct stepcg *cg)
{
	return faccessat(cg->memory_fd, cg->backend->kills_file, F_OK, 0) == 0;
}

static uint64_t read_limit(const struct stepcg *cg, int dir_fd)
{
	uint64_t bytes = NO_LIMIT;

	file_read_number(dir_fd, cg->backend->limit_file, &bytes);
	return bytes > LIMIT_MAX ? NO_LIMIT : bytes;
}

uint64_t memory_binding_limit(const struct stepcg *cg, int dir_fd)
{
	uint64_t limit = read_limit(cg, dir_fd);
	uint64_t high = NO_LIMIT;

	file_read_number(dir_fd, "memory.high", &high);
	return MIN(limit, high);
}

uint64_t memory_step_binding_limit(const struct stepcg *cg)
{
	uint64_t step = memory_binding_limit(cg, cg->memory_fd);
	uint64_t job = memory_binding_limit(cg, cg->job_memory_fd);

	return MIN(step, job);
}

/* The cgroup's memory.high if its usage is above that, or else 0. */
static uint64_t high_passed(int dir_fd)
{
	uint64_t high = NO_LIMIT;
	uint64_t bytes = 0;

	if (file_read_number(dir_fd, "memory.high", &high) == 0)
		file_read_number(dir_fd, "memory.current", &bytes);
	return bytes > high ? high : 0;
}

/*
 * Whether reclaim cannot bring the cgroup back below high. With swap in use
 * this is false, since the stall may come from swapping that is making
 * progress.
 */
static bool is_beyond_reclaim(const struct stepcg *cg, int dir_fd,
			      uint64_t high)
{
	uint64_t held = memory_held_bytes(cg, dir_fd);
	uint64_t swapped = 0;

	file_read_number(dir_fd, "memory.swap.current", &swapped);
	return held > high && !swapped;
}

static bool has_throttled_thread(const struct stepcg *cg)
{
	scoped_pidlist struct pidlist threads = { 0 };

	stepcg_threads(cg, REACH_JOB, &threads);
	/*
	 * Start with the highest ids, which are usually the newest threads.
	 * Older threads are mostly just waiting for those.
	 */
	for (size_t i = 0; i < MIN(threads.count, THROTTLE_THREADS_MAX); i++) {
		const pid_t tid = threads.pids[threads.count - 1 - i];
		scoped_free char *wchan = NULL;

		if (proc_read(tid, "wchan", &wchan) == 0 &&
		    strstr(wchan, "mem_cgroup_handle_over_high"))
			return true;
	}
	return false;
}

/*
 * There are two signs of throttling, and either is enough. One is a long stall
 * with nothing left to reclaim, but many kernels run without PSI. The other is
 * a thread's wchan, but that can be wrong before Linux 5.16.
 */
uint64_t memory_throttled_at(const struct stepcg *cg, int stall_percent)
{
	int dir_fd = cg->memory_fd;
	uint64_t high = high_passed(dir_fd);

	if (!high) {
		dir_fd = cg->job_memory_fd;
		high = high_passed(dir_fd);
	}
	if (!high)
		return 0;
	if (stall_percent >= THROTTLE_STALL_PERCENT &&
	    is_beyond_reclaim(cg, dir_fd, high))
		return high;
	return has_throttled_thread(cg) ? high : 0;
}

void memory_read_sizes(const struct stepcg *cg, struct memory_usage *usage)
{
	const char *file = cg->backend->usage_file;

	*usage = (struct memory_usage){
		.step_limit_bytes = read_limit(cg, cg->memory_fd),
		.job_limit_bytes = read_limit(cg, cg->job_memory_fd),
	};
	/*
	 * Callers take job_bytes less step_bytes for the memory of the job's
	 * other steps. An OOM victim may be freeing its memory just now. The
	 * step is read first, so that this memory cannot pass for theirs.
	 */
	file_read_number(cg->memory_fd, file, &usage->step_bytes);
	file_read_number(cg->job_memory_fd, file, &usage->job_bytes);
}

void memory_read_usage(const struct stepcg *cg, struct memory_usage *usage)
{
	const struct backend *backend = cg->backend;
	scoped_free char *stat = NULL;

	memory_read_sizes(cg, usage);
	file_read_number(cg->memory_fd, backend->peak_file, &usage->peak_bytes);
	if (file_read(cg->memory_fd, "memory.stat", &stat) < 0)
		return;
	usage->shmem_bytes = keyed_number(stat, backend->shmem_key);
	usage->private_bytes = keyed_number(stat, backend->private_key);
	for (size_t i = 0; i < COUNT_OF(backend->cache_keys); i++) {
		usage->cache_bytes +=
			keyed_number(stat, backend->cache_keys[i]);
		usage->unwritten_bytes +=
			keyed_number(stat, backend->unwritten_keys[i]);
	}
	/*
	 * A page counts twice if it is dirtied again while it is being written.
	 */
	usage->unwritten_bytes =
		MIN(usage->unwritten_bytes, usage->cache_bytes);
}

static uint64_t stat_number(const struct stepcg *cg, const char *stat,
			    const char *name)
{
	struct text key = { 0 };

	text_add(&key, "%s%s", cg->backend->stat_prefix, name);
	return keyed_number(stat, key.str);
}

/*
 * This adds up counters of memory.stat. Usage less page cache would be simpler,
 * but those come from two files, and their difference jumps about while a job
 * streams data.
 */
uint64_t memory_held_bytes(const struct stepcg *cg, int dir_fd)
{
	/*
	 * The two "anon" counters include shared memory. Only v1 has "swap".
	 * "hugetlb" is present only where it counts towards the limit.
	 */
	static const char *const keys[] = {
		"active_anon",	"inactive_anon",
		"unevictable",	"slab_unreclaimable",
		"kernel_stack", "pagetables",
		"sock",		"swap",
		"hugetlb",
	};
	scoped_free char *stat = NULL;
	uint64_t bytes = 0;

	if (file_read(dir_fd, "memory.stat", &stat) < 0)
		return 0;
	file_read_number(dir_fd, "memory.swap.current", &bytes);
	/* On v2, a page in the swap cache counts both as swap and as memory. */
	bytes = growth(stat_number(cg, stat, "swapcached"), bytes);
	for (size_t i = 0; i < COUNT_OF(keys); i++)
		bytes += stat_number(cg, stat, keys[i]);
	return bytes;
}

bool memory_job_is_above_high(const struct stepcg *cg)
{
	return high_passed(cg->job_memory_fd) != 0;
}

int memory_lift_job_high(const struct stepcg *cg)
{
	return file_write(cg->job_memory_fd, "memory.high", "max");
}

bool memory_task_had_kill(const struct stepcg *cg, uint32_t task_id)
{
	scoped_close int fd = -EBADF;
	struct text name = { 0 };
	uint64_t kills = 0;

	text_add(&name, "task_%u", task_id);
	fd = dir_open(cg->memory_fd, name.str);
	if (fd < 0 ||
	    tree_sum(fd, cg->backend->kills_file, "oom_kill", &kills) < 0)
		return true;
	return kills > 0;
}

uint64_t memory_task_peak(const struct stepcg *cg, uint32_t task_id)
{
	struct text file = { 0 };
	uint64_t bytes = 0;

	text_add(&file, "task_%u/%s", task_id, cg->backend->peak_file);
	file_read_number(cg->memory_fd, file.str, &bytes);
	return bytes;
}

int memory_count_kills(const struct stepcg *cg, uint64_t *kills)
{
	const char *file = cg->backend->kills_file;

	if (cg->local_events)
		return tree_sum(cg->memory_fd, file, "oom_kill", kills);
	return file_read_key(cg->memory_fd, file, "oom_kill", kills);
}

int memory_kill_as_group(const struct stepcg *cg)
{
	return file_write(cg->memory_fd, "memory.oom.group", "1");
}
