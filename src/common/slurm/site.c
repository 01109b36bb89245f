/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The daemon that we run in, and its configuration. */
#include "common/slurm/site.h"

#include "common/slurm/settings_file.h"
#include "common/slurm/compat.h"
#include "common/util/clock.h"

#if SLURM_SINCE(26, 5)
#include "src/common/sluid.h"
#endif

static void locate_event_log(struct site *site)
{
	struct text pattern = { 0 };
	char *path;

	settings_event_log(&site->settings, conf->logfile, site->spool_dir,
			   &pattern);
	path = xstrdup(pattern.str);
	xstrsubstituteall(path, "%n", site->node);
	xstrsubstituteall(path, "%h", conf->hostname ? conf->hostname : "");
	text_copy(site->event_log, sizeof(site->event_log), path);
	xfree(path);
}

static void copy_or_empty(char *to, size_t size, const char *from)
{
	text_copy(to, size, from ? from : "");
}

/*
 * A configless node's slurm.conf is in a cache that never gets our file, so
 * there we look where slurm.conf would otherwise be.
 */
static char *locate_settings(void)
{
	char name[] = SETTINGS_FILE;
	char *path = get_extra_conf_path(name);
	const char *slash = strrchr(default_slurm_config_file, '/');

	if (!slash || !xstrstr(path, "/conf-cache/") || access(path, F_OK) == 0)
		return path;
	xfree(path);
	return xstrdup_printf("%.*s/%s",
			      (int)(slash - default_slurm_config_file),
			      default_slurm_config_file, name);
}

/* The rest of a site takes a restart, and Slurm frees it with no lock. */
static int load_changeable(struct site *site)
{
	char *path = locate_settings();
	struct text problem = { 0 };
	const slurm_conf_t *slurm = slurm_conf_lock();
	char *parameters = xstrdup(slurm->launch_params);
	int rc;

	copy_or_empty(site->unkillable_program,
		      sizeof(site->unkillable_program),
		      slurm->unkillable_program);
	site->terms = (struct step_terms){
		.kill_wait_ms = slurm->kill_wait * SECOND_MS,
		.timeout_ms = slurm->unkillable_timeout * SECOND_MS,
		.has_program = *site->unkillable_program,
		.epilog_in_job = slurm->prolog_flags & SLURM_EPILOG_IN_JOB,
	};
	site->loaded_at = slurm->last_update;
	slurm_conf_unlock();

	rc = settings_load(&site->settings, parameters, path, &problem);
	if (rc < 0)
		error("cgroup2x: %s%s", problem.str,
		      running_in_slurmstepd() ? ". This step runs with the "
						"defaults and Enforce=no." :
						"");
	locate_event_log(site);
	xfree(parameters);
	xfree(path);
	return rc;
}

/* Slurm need not be installed where the system's PATH leads. */
static void locate_commands(struct site *site)
{
	const char *stepd = conf->stepd_loc ? conf->stepd_loc : "";
	const char *sbin = text_last(stepd, "/sbin/");
	struct text path = { 0 };

	if (sbin && *stepd == '/')
		text_add(&path, "%.*s/bin", (int)(sbin - stepd), stepd);
	text_copy(site->bin_dir, sizeof(site->bin_dir), path.str);
}

int site_load(struct site *site)
{
	copy_or_empty(site->node, sizeof(site->node), conf->node_name);
	copy_or_empty(site->spool_dir, sizeof(site->spool_dir), conf->spooldir);
	copy_or_empty(site->conf_file, sizeof(site->conf_file), conf->conffile);
	locate_commands(site);
	compat_find_layout(&site->layout);
	site->has_our_proctrack =
		xstrstr(slurm_conf.proctrack_type, "cgroup2x");
	site->signals_children = compat_signals_children();
	site->reloads_in_place = !SLURM_SINCE(23, 11);
	return load_changeable(site);
}

bool site_reload(struct site *site)
{
	if (!site->reloads_in_place ||
	    slurm_conf.last_update == site->loaded_at)
		return false;
	load_changeable(site);
	return true;
}

void site_tell_lack(const struct site *site, enum feature feature)
{
	const struct feature_info *lacked = feature_info(feature);

	if (!lacked->is_privilege)
		info("cgroup2x: cgroup v%d on this node lacks %s: %s",
		     (int)site->layout.hierarchy, lacked->name, lacked->loss);
	else if (feature_mark_lack(feature, site->spool_dir))
		info("cgroup2x: %s lacks %s: %s",
		     running_in_slurmd() ? "slurmd" : "slurmstepd",
		     lacked->name, lacked->loss);
}

void site_log(enum report_level level, const char *line)
{
	if (level == REPORT_ERROR)
		error("%s", line);
	else if (level == REPORT_INFO)
		info("%s", line);
	else
		debug("%s", line);
}

struct reporter *site_reporter(const struct site *site)
{
	return reporter_create(&(struct report_config){
		.log = site_log,
		.debug = get_log_level() >= LOG_LEVEL_DEBUG,
		.user_fd = STDERR_FILENO,
		.event_log = site->event_log,
		.forks_to_record = running_in_slurmd(),
		.spool_dir = site_event_program(site) ? site->spool_dir : NULL,
	});
}

uint32_t site_step_number(const char *step)
{
	uint64_t number = NO_VAL;

	if (text_starts(step, "batch"))
		return SLURM_BATCH_SCRIPT;
	if (text_starts(step, "extern"))
		return SLURM_EXTERN_CONT;
	if (text_starts(step, "interactive"))
		return SLURM_INTERACTIVE_STEP;
	text_number(step, 10, &number);
	return (uint32_t)number;
}

uint64_t site_sluid(const char *job)
{
#if SLURM_SINCE(26, 5)
	return *job == 's' ? str2sluid(job) : 0;
#else
	(void)job;
	return 0;
#endif
}

bool site_is_no_allocate(uint32_t job_id)
{
	return job_id >= MIN_NOALLOC_JOBID && job_id <= MAX_NOALLOC_JOBID;
}
