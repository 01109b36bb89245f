/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Slurm's internal headers, and names for what differs between its releases.
 * Code outside the folders named "slurm" tests the SLURM_HAS_* names, and never
 * a version.
 */
#ifndef CGROUP2X_SLURM_HEADERS_H
#define CGROUP2X_SLURM_HEADERS_H

#include "config.h"

#include "slurm/slurm.h"
#include "slurm/slurm_errno.h"

#define SLURM_SINCE(year, month) \
	(SLURM_VERSION_NUMBER >= SLURM_VERSION_NUM(year, month, 0))

#include "src/common/bitstring.h"
#include "src/common/cpu_frequency.h"
#include "src/common/env.h"
#include "src/common/list.h"
#include "src/common/log.h"
#include "src/common/proc_args.h"
#include "src/common/read_config.h"
#include "src/common/slurm_protocol_api.h"
#include "src/common/xmalloc.h"
#include "src/common/xstring.h"
#include "src/slurmd/common/xcpuinfo.h"
#include "src/slurmd/slurmd/slurmd.h"
#include "src/slurmd/slurmstepd/slurmstepd_job.h"

#if SLURM_SINCE(23, 2)
#include "src/interfaces/cgroup.h"
#include "src/interfaces/gres.h"
#else
#include "src/common/cgroup.h"
#include "src/common/gres.h"
#endif

/* The bit for PrologFlags=RunInJob, or 0 in a release that lacks it. */
#if SLURM_SINCE(24, 5)
#define SLURM_EPILOG_IN_JOB PROLOG_FLAG_RUN_IN_JOB
#else
#define SLURM_EPILOG_IN_JOB 0
#endif

/* Whether Slurm calls task_p_pre_set_affinity() and its two siblings. */
#define SLURM_HAS_AFFINITY_HOOKS (!SLURM_SINCE(23, 2))
/* Whether a task's cgroup is named by its global id, and not its local one. */
#define SLURM_HAS_GLOBAL_TASK_IDS SLURM_SINCE(23, 11)
/* Whether a task plugin must have task_p_slurmd_suspend_job() and its pair. */
#define SLURM_HAS_SUSPEND_HOOKS (!SLURM_SINCE(24, 11))
/* Whether each task gets its own cgroup for the cpuset controller too. */
#define SLURM_HAS_TASK_CPUSETS SLURM_SINCE(24, 11)
/* Whether Slurm has srun --wait-for-children. */
#define SLURM_HAS_WAIT_FOR_CHILDREN SLURM_SINCE(25, 5)
/* Whether Slurm calls task_p_update_mem_limit(). */
#define SLURM_HAS_MEMORY_UPDATES SLURM_SINCE(26, 5)

/* The job id in one of the structs of Slurm's API. */
#if SLURM_SINCE(25, 11)
#define SLURM_JOB_ID_OF(job) ((job)->step_id.job_id)
#else
#define SLURM_JOB_ID_OF(job) ((job)->job_id)
#endif

#endif
