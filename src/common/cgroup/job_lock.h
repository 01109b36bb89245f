/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Locks that keep a launch and a clean-up of the same job apart.
 *
 * A requeued job uses the same cgroup paths as its last run. The janitor must
 * not kill or remove what is at such a path while a new slurmstepd is moving
 * in. So each job has a lock, which launches share and the janitor takes alone.
 *
 * The locks are on a file in SlurmdSpoolDir that only root can open. A lock on
 * the cgroup's directory would not do, since any user could take that. A
 * function that takes a lock returns a descriptor, or a negative errno. Close
 * the descriptor to release the lock.
 */
#ifndef CGROUP2X_CGROUP_JOB_LOCK_H
#define CGROUP2X_CGROUP_JOB_LOCK_H

#include <stdint.h>
#include <stdbool.h>

/*
 * Take the job's lock for a launch, waiting up to LAUNCH_LOCK_WAIT_MS. The
 * launch should go ahead even if this fails.
 */
int job_lock_for_launch(const char *spool_dir, uint32_t job_id);

/*
 * Take the job's lock for a clean-up, without waiting. Returns -EAGAIN while a
 * step of the job is being launched.
 */
int job_lock_for_cleanup(const char *spool_dir, uint32_t job_id);

/*
 * Take the lock that allows only one janitor on a node. If another janitor has
 * it, this waits without limit if waits is true, and otherwise returns -EAGAIN.
 */
int job_lock_for_janitor(const char *spool_dir, bool waits);

/*
 * Whether some janitor holds that lock. This takes no lock itself. It returns
 * false if the file cannot be opened, as for any user but root.
 */
bool job_lock_has_janitor(const char *spool_dir);

#endif
