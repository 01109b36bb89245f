/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Calls to the controller. */
#include "janitor/slurm/controller.h"

#include <dlfcn.h>

#include "common/report/event.h"
#include "common/slurm/headers.h"
#include "common/util/child.h"
#include "common/util/clock.h"
#include "common/util/file.h"
#include "common/util/text.h"
#include "janitor/priority.h"
#include "janitor/thresholds.h"

/*
 * "scontrol update state=power_down_asap" drains a node and keeps its reason.
 * If that reason is ours, only these flags show that the node must stay
 * drained.
 */
#define POWER_FLAGS                                       \
	(NODE_STATE_POWER_DRAIN | NODE_STATE_POWER_DOWN | \
	 NODE_STATE_POWERING_DOWN | NODE_STATE_POWERED_DOWN)

/*
 * The functions of Slurm's library that the janitor calls. They are looked up
 * at run time, because the Slurm source that we are built against need not have
 * a library to link to.
 */
#define FUNCTIONS(each)                                                  \
	each(slurm_api_version) each(slurm_init) each(slurm_strerror)    \
		each(slurm_load_job) each(slurm_free_job_info_msg)       \
			each(slurm_load_node_single)                     \
				each(slurm_free_node_info_msg)           \
					each(slurm_init_update_node_msg) \
						each(slurm_update_node)  \
							each(nodelist_find)
#define DECLARE(name) __typeof__(name) *(name);
#define LOOK_UP(name)                               \
	if (!(library.name = dlsym(handle, #name))) \
		return -ELIBBAD;

static struct {
	const struct node_config *config;
	bool is_ready;
	FUNCTIONS(DECLARE)
} library;

static int open_library(void *unused)
{
	struct text path = { 0 };
	void *handle = NULL;

	(void)unused;
	if (library.is_ready)
		return 0;
	if (file_search(library.config->plugin_dirs, SLURM_LIBRARY, &path) ||
	    file_search(PLUGINDIR, SLURM_LIBRARY, &path))
		handle = dlopen(path.str, RTLD_LAZY | RTLD_GLOBAL);
	if (!handle)
		return -ELIBACC;
	FUNCTIONS(LOOK_UP)
	if (library.slurm_api_version() != SLURM_API_VERSION)
		return -ELIBBAD;
	library.slurm_init(library.config->conf_file);
	library.is_ready = true;
	return 0;
}

/*
 * slurm_init() exits the process if it cannot use slurm.conf, and the load can
 * hang. So a child tries it first, and the janitor follows only if that worked.
 */
void controller_open(const struct node_config *config,
		     struct reporter *reporter)
{
	char unused = 0;
	int rc;

	library.config = config;
	rc = child_run(open_library, &unused, 0, LIBRARY_LOAD_MS);
	if (rc == 0)
		rc = open_library(NULL);
	if (rc < 0)
		report_log(reporter, REPORT_ERROR,
			   "the janitor cannot load " SLURM_LIBRARY
			   " from %s with %s: %s. Until it can, it cannot "
			   "reach the controller.",
			   config->plugin_dirs, config->conf_file,
			   error_word(rc).str);
}

static int load_job(job_info_msg_t **jobs, uint32_t job_id, uint64_t sluid)
{
#if SLURM_SINCE(26, 5)
	slurm_step_id_t id = SLURM_STEP_ID_INITIALIZER;

	if (job_id)
		id.job_id = job_id;
	else
		id.sluid = sluid;
#else
	uint32_t id = job_id;

	(void)sluid;
#endif
	return library.slurm_load_job(jobs, id, SHOW_ALL | SHOW_LOCAL);
}

/* Compare by job_id, or by sluid if job_id is 0. */
static bool job_matches(const job_info_t *job, uint32_t job_id, uint64_t sluid)
{
#if SLURM_SINCE(25, 11)
	if (!job_id)
		return job->step_id.sluid == sluid;
#endif
	(void)sluid;
	return SLURM_JOB_ID_OF(job) == job_id;
}

static struct job_view view_of(const job_info_t *job, const char *node)
{
	bool active = (IS_JOB_RUNNING(job) || IS_JOB_SUSPENDED(job)) &&
		      !IS_JOB_COMPLETING(job);
	bool runs_elsewhere = active && job->nodes && *job->nodes &&
			      library.nodelist_find(job->nodes, node) < 0;

	return (struct job_view){
		.job_id = SLURM_JOB_ID_OF(job),
		.over = !active || runs_elsewhere,
		.run = job->restart_cnt + 1U,
	};
}

int controller_view_job(const char *node, uint32_t job_id, uint64_t sluid,
			struct job_view *view)
{
	job_info_msg_t *jobs = NULL;
	int rc = open_library(NULL);

	*view = (struct job_view){ .over = true };
	if (rc < 0)
		return rc;
	if (load_job(&jobs, job_id, sluid) != SLURM_SUCCESS)
		return errno == ESLURM_INVALID_JOB_ID ? 0 : last_error();
	/*
	 * For the id of an array or a heterogeneous job, the answer lists all
	 * of its parts. If the job itself is not among them, the controller has
	 * already forgotten it, and the view keeps saying that it is over.
	 */
	for (uint32_t i = 0; jobs && i < jobs->record_count; i++)
		if (job_matches(&jobs->job_array[i], job_id, sluid))
			*view = view_of(&jobs->job_array[i], node);
	rc = jobs && jobs->record_count ? 0 : -ENODATA;
	library.slurm_free_job_info_msg(jobs);
	return rc;
}

int controller_view_node(const char *node, struct drain_view *view)
{
	node_info_msg_t *nodes = NULL;
	struct text name = { 0 };
	int rc = open_library(NULL);

	if (rc < 0)
		return rc;
	priority_raise();
	text_add(&name, "%s", node);
	rc = library.slurm_load_node_single(&nodes, name.str, SHOW_ALL) ?
		     last_error() :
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
		/* last_update is the controller's time of the answer. */
		view->reason_age_ms =
			MAX(nodes->last_update - info->reason_time, 0) *
			SECOND_MS;
		text_copy(view->reason, sizeof(view->reason),
			  info->reason ? info->reason : "");
		rc = 0;
	}
	library.slurm_free_node_info_msg(nodes);
	return rc;
}

int controller_change_node(const char *node, enum node_change change,
			   const char *reason)
{
	/*
	 * Use UNDRAIN, because RESUME would also return a node that is down,
	 * failing or rebooting.
	 */
	static const uint32_t states[] = {
		[NODE_DRAIN] = NODE_STATE_DRAIN,
		[NODE_FAIL] = NODE_STATE_FAIL,
		[NODE_UNDRAIN] = NODE_STATE_UNDRAIN,
	};
	struct text name = { 0 };
	struct text why = { 0 };
	update_node_msg_t update;
	int rc = open_library(NULL);

	if (rc < 0)
		return rc;
	priority_raise();
	text_add(&name, "%s", node);
	/*
	 * An undrain sets the reason "none". Without accounting, Slurm 23.11 to
	 * 25.11 keep the old reason of a node that returns to service, and they
	 * ignore an empty new one. "none" is what sinfo shows for a node that
	 * has no reason.
	 */
	text_add(&why, "%s", change == NODE_UNDRAIN ? "none" : reason);
	library.slurm_init_update_node_msg(&update);
	update.node_names = name.str;
	update.node_state = states[change];
	update.reason = why.str;
	return library.slurm_update_node(&update) ? last_error() : 0;
}

const char *controller_error(int rc)
{
	return library.is_ready ? library.slurm_strerror(-rc) : strerror(-rc);
}
