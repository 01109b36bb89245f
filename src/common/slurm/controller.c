/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Calls to the controller. */
#include "common/slurm/controller.h"

#include "common/slurm/compat.h"
#include "common/util/event.h"
#include "common/util/clock.h"
#include "common/util/text.h"

/* "power_down_asap" is a drain that keeps the node's reason. */
#define POWER_FLAGS                                       \
	(NODE_STATE_POWER_DRAIN | NODE_STATE_POWER_DOWN | \
	 NODE_STATE_POWERING_DOWN | NODE_STATE_POWERED_DOWN)

static struct job_view view_of(const job_info_t *job, const char *node)
{
	bool active = (IS_JOB_RUNNING(job) || IS_JOB_SUSPENDED(job)) &&
		      !IS_JOB_COMPLETING(job);

	return (struct job_view){
		.job_id = compat_job_id(job),
		.over = !active || (job->nodes && *job->nodes &&
				    nodelist_find(job->nodes, node) < 0),
		.run = job->restart_cnt + 1U,
	};
}

int controller_view_job(const char *node, uint32_t job_id, uint64_t sluid,
			struct job_view *view)
{
	job_info_msg_t *jobs = NULL;
	int rc;

	*view = (struct job_view){ .over = true };
	if (compat_load_job(&jobs, job_id, sluid) != SLURM_SUCCESS)
		return errno == ESLURM_INVALID_JOB_ID ? 0 : last_error();
	/*
	 * The id of an array or a heterogeneous job brings all of its parts. If
	 * only other parts are left, this one is long over.
	 */
	for (uint32_t i = 0; jobs && i < jobs->record_count; i++)
		if (compat_job_is(&jobs->job_array[i], job_id, sluid))
			*view = view_of(&jobs->job_array[i], node);
	rc = jobs && jobs->record_count ? 0 : -ENODATA;
	slurm_free_job_info_msg(jobs);
	return rc;
}

static int set_comment(uint32_t job_id, struct text line)
{
	job_desc_msg_t update;

	slurm_init_job_desc_msg(&update);
	compat_set_job_id(&update, job_id);
	update.admin_comment = line.str;
	return slurm_update_job(&update) ? last_error() : 0;
}

int controller_comment_job(uint32_t job_id, enum comment_kind kind,
			   const char *sentence)
{
	job_info_msg_t *jobs = NULL;
	int rc = 0;

	if (compat_load_job(&jobs, job_id, 0) != SLURM_SUCCESS)
		return last_error();
	for (uint32_t i = 0; jobs && i < jobs->record_count; i++) {
		const job_info_t *job = &jobs->job_array[i];

		if (compat_job_id(job) == job_id &&
		    comment_may_replace(job->admin_comment, kind,
					job->restart_cnt))
			rc = set_comment(job_id,
					 comment_format(kind, job->restart_cnt,
							sentence));
	}
	slurm_free_job_info_msg(jobs);
	return rc;
}

int controller_signal_batch_shell(uint32_t job_id, int signal)
{
	job_info_msg_t *jobs = NULL;
	struct event_source shell = { .job_id = job_id };
	slurm_step_id_t batch = { .step_id = SLURM_BATCH_SCRIPT,
				  .step_het_comp = NO_VAL };

	if (compat_load_job(&jobs, job_id, 0) != SLURM_SUCCESS)
		return last_error();
	for (uint32_t i = 0; jobs && i < jobs->record_count; i++) {
		const job_info_t *job = &jobs->job_array[i];

		if (compat_job_id(job) != job_id)
			continue;
		/* Only the first component has the script. */
		if (job->het_job_id)
			shell.job_id = job->het_job_id;
		/* The raw id of one task of an array also means all of them. */
		shell.labels.array_job = job->array_job_id;
		shell.labels.array_task = job->array_task_id;
	}
	slurm_free_job_info_msg(jobs);
	if (slurm_kill_job2(event_job_word(&shell).str, (uint16_t)signal,
			    KILL_JOB_BATCH, NULL))
		return last_error();
	/* The null signal tells the shell's own node that it is done. */
	batch.job_id = shell.job_id;
	compat_signal_step(&batch, 0);
	return 0;
}

int controller_view_node(const char *node, struct drain_view *view)
{
	char *name = xstrdup(node);
	node_info_msg_t *nodes = NULL;
	int rc = slurm_load_node_single(&nodes, name, SHOW_ALL) ? last_error() :
								  -ENODATA;

	if (nodes && nodes->record_count == 1) {
		const node_info_t *info = nodes->node_array;

		view->drained = IS_NODE_DRAIN(info);
		view->failing = IS_NODE_FAIL(info);
		view->held = IS_NODE_DOWN(info) || IS_NODE_FAIL(info) ||
			     IS_NODE_REBOOT_REQUESTED(info) ||
			     IS_NODE_REBOOT_ISSUED(info) ||
			     IS_NODE_INVALID_REG(info) ||
			     (info->node_state & POWER_FLAGS);
		view->reason_age_ms =
			MAX(nodes->last_update - info->reason_time, 0) *
			SECOND_MS;
		text_copy(view->reason, sizeof(view->reason),
			  info->reason ? info->reason : "");
		rc = 0;
	}
	slurm_free_node_info_msg(nodes);
	xfree(name);
	return rc;
}

int controller_change_node(const char *node, enum node_change change,
			   const char *reason)
{
	/* RESUME would also clear a node that is down, failing or rebooting. */
	static const uint32_t states[] = {
		[NODE_DRAIN] = NODE_STATE_DRAIN,
		[NODE_FAIL] = NODE_STATE_FAIL,
		[NODE_UNDRAIN] = NODE_STATE_UNDRAIN,
	};
	update_node_msg_t update;
	int rc;

	slurm_init_update_node_msg(&update);
	update.node_names = xstrdup(node);
	update.node_state = states[change];
	/*
	 * Without accounting, Slurm 23.11 to 25.11 keep the reason of a node
	 * that returns, and ignore an empty one. sinfo shows none as "none".
	 */
	update.reason = xstrdup(change == NODE_UNDRAIN ? "none" : reason);
	rc = slurm_update_node(&update) ? last_error() : 0;
	xfree(update.node_names);
	xfree(update.reason);
	return rc;
}

const char *controller_error(int rc)
{
	return slurm_strerror(-rc);
}
