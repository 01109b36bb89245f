/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The cap on a step's processes and threads, and the report of it. */
#include "plugins/task/cgroup2x/pids_limit/cap.h"

#include <fcntl.h>
#include <inttypes.h>
#include <sys/stat.h>

#include "common/cgroup/tree.h"
#include "common/util/file.h"
#include "common/util/text.h"

uint64_t pids_node_capacity(void)
{
	uint64_t ids = UINT32_MAX;
	uint64_t threads = UINT32_MAX;

	file_read_number(AT_FDCWD, "/proc/sys/kernel/pid_max", &ids);
	file_read_number(AT_FDCWD, "/proc/sys/kernel/threads-max", &threads);
	return MIN(ids, threads);
}

/*
 * Enable the pids controller for the children of the cgroup that is this many
 * levels above the step. Gives -ENOENT if that cgroup lacks it itself.
 */
static int enable_at(const struct stepcg *cg, int levels)
{
	struct text file = { 0 };

	for (int i = 0; i < levels; i++)
		text_add(&file, "../");
	text_add(&file, "cgroup.subtree_control");
	return file_write(cg->step_fd, file.str, "+pids");
}

/*
 * Slurm leaves the pids controller off, and a cgroup can enable it only if its
 * parent has. So climb from the step until a cgroup has the controller, and
 * then enable it on the way back down.
 *
 * The job's cgroup has it if an earlier step has enabled it, and systemd gives
 * it to slurmstepd's scope. Without systemd, the climb may have to go as far as
 * the mount point.
 */
int pids_enable(const struct stepcg *cg)
{
	int levels = 0;
	int depth = 0;
	int rc;

	if (cg->hierarchy != HIERARCHY_V2)
		return -EOPNOTSUPP;
	for (const char *at = cg->path; *at; at++)
		if (*at == '/')
			depth++;
	while ((rc = enable_at(cg, levels)) == -ENOENT && levels < depth)
		levels++;
	while (rc == 0 && levels > 0)
		rc = enable_at(cg, --levels);
	return rc;
}

static int write_cap(int dir_fd, uint64_t cap)
{
	struct text value = { 0 };

	text_add(&value, "%" PRIu64, cap);
	return file_write(dir_fd, "pids.max", value.str);
}

int pids_set_cap(const struct stepcg *cg, uint64_t cap)
{
	int rc = pids_enable(cg);

	return rc < 0 ? rc : write_cap(cg->user_fd, cap);
}

int pids_cap_epilog(const struct stepcg *cg, uint64_t cap)
{
	scoped_close int dir = -EBADF;
	int rc;

	if (mkdirat(cg->step_fd, EPILOG_DIR, 0755) < 0 && errno != EEXIST)
		return last_error();
	dir = dir_open(cg->step_fd, EPILOG_DIR);
	rc = dir < 0 ? dir : write_cap(dir, cap);
	return rc < 0 ? rc : file_open(dir, "cgroup.procs", O_WRONLY);
}

static int open_events(const struct stepcg *cg)
{
	return file_open(cg->user_fd, "pids.events", O_RDONLY);
}

/*
 * Returns 1 if a cap has refused a fork, 0 if none has, or a negative errno.
 * The read also arms events_fd for the next poll().
 */
static int read_refusals(const struct stepcg *cg, int events_fd)
{
	scoped_free char *content = NULL;
	uint64_t refusals = 0;
	int rc = file_reread(events_fd, &content);

	if (rc < 0)
		return rc;
	if (keyed_number(content, "max"))
		return 1;
	/*
	 * Before Linux 6.11, the refusal is counted in the cgroup that tried to
	 * fork, and not in the one that has the cap.
	 */
	tree_sum(cg->user_fd, "pids.events", "max", &refusals);
	return refusals != 0;
}

/*
 * The most processes and threads that the step has had. Before Linux 6.1 the
 * kernel keeps no peak, and this gives the present number.
 */
static uint64_t read_peak(const struct stepcg *cg)
{
	uint64_t count = 0;

	if (file_read_number(cg->user_fd, "pids.peak", &count) < 0)
		file_read_number(cg->user_fd, "pids.current", &count);
	return count;
}

void pids_watch_open(struct pids_watch *pids, const struct step *step)
{
	pids->events_fd = step->pids_cap ? open_events(step->cg) : -EBADF;
	/* poll() reports a cgroup's file as changed until it has been read. */
	if (pids->events_fd >= 0)
		read_refusals(step->cg, pids->events_fd);
}

void pids_watch_close(struct pids_watch *pids)
{
	release_fd(&pids->events_fd);
}

static void report_cap_reached(const struct step *step, uint64_t peak)
{
	struct json_object *event = event_create("pids_limit", &step->source);
	struct word name = event_step_word(&step->source);
	struct text text = { 0 };

	if (step_enforces(step))
		text_add(&text,
			 "step %s reached its limit of %" PRIu64
			 " processes and threads on %s, and can start no more "
			 "until some exit. %s",
			 name.str, step->pids_cap, step->source.node,
			 step->pids_cap < pids_node_capacity() / 2 ?
				 "If it needs that many, ask for more CPUs." :
				 "That is half of what the node can have.");
	else
		text_add(&text,
			 "step %s had %" PRIu64
			 " processes and threads on %s. It would have been "
			 "held to %" PRIu64 ", but Enforce=no.",
			 name.str, peak, step->source.node, step->pids_cap);
	field_set_text(event, "action",
		       step_enforces(step) ? "refused" : "would_refuse");
	field_set_number(event, "cap", step->pids_cap);
	report_incident(step->reporter, event, text.str);
	if (step_enforces(step))
		job_comment_offer(step->comment, COMMENT_PIDS_LIMIT,
				  "reached its limit of %" PRIu64
				  " processes and threads",
				  step->pids_cap);
}

void pids_watch_check(struct pids_watch *pids, const struct step *step)
{
	uint64_t peak = 0;
	bool has_reached_cap;
	int refused;

	if (pids->events_fd < 0)
		return;
	refused = read_refusals(step->cg, pids->events_fd);
	if (step_enforces(step)) {
		has_reached_cap = refused > 0;
	} else {
		peak = read_peak(step->cg);
		has_reached_cap = peak > step->pids_cap;
	}
	if (has_reached_cap) {
		report_cap_reached(step, peak);
		pids_watch_close(pids);
	} else if (refused < 0) {
		pids_watch_close(pids);
	}
}
