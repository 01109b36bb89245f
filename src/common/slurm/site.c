/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The daemon that we run in, and its configuration. */
#include "common/slurm/site.h"

#include "common/settings_file.h"
#include "common/slurm/compat.h"
#include "common/slurm/parser.h"
#include "common/util/clock.h"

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

int site_load(struct site *site)
{
	char *path = locate_settings();
	struct text problem = { 0 };
	const slurm_conf_t *slurm = slurm_conf_lock();
	char *parameters = xstrdup(slurm->launch_params);
	int rc;

	copy_or_empty(site->node, sizeof(site->node), conf->node_name);
	copy_or_empty(site->mount, sizeof(site->mount),
		      slurm_cgroup_conf.cgroup_mountpoint);
	copy_or_empty(site->spool_dir, sizeof(site->spool_dir), conf->spooldir);
	copy_or_empty(site->unkillable_program,
		      sizeof(site->unkillable_program),
		      slurm->unkillable_program);
	site->unkillable_ms = slurm->unkillable_timeout * SECOND_MS;
	site->kill_wait_ms = slurm->kill_wait * SECOND_MS;
	site->loaded_at = slurm->last_update;
	site->has_our_proctrack = xstrstr(slurm->proctrack_type, "cgroup2x");
	slurm_conf_unlock();

	rc = settings_load(&site->settings, parameters, path, parser_split,
			   &problem);
	if (rc < 0)
		error("cgroup2x: %s%s", problem.str,
		      running_in_slurmstepd() ? ". This step runs with the "
						"defaults and Enforce=no." :
						"");
	locate_event_log(site);
	xfree(parameters);
	xfree(path);
	return running_in_slurmstepd() ? 0 : rc;
}

bool site_is_stale(const struct site *site)
{
	bool stale = slurm_conf_lock()->last_update != site->loaded_at;

	slurm_conf_unlock();
	return stale;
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
	});
}

void site_log_missing(const struct site *site, enum feature first,
		      enum feature end)
{
	enum hierarchy hierarchy = hierarchy_at(site->mount);

	for (enum feature feature = first; feature < end; feature++)
		if (!feature_is_present(feature, hierarchy, site->mount))
			info("cgroup2x: cgroup v%d on this node lacks %s: %s",
			     (int)hierarchy, feature_info(feature)->name,
			     feature_info(feature)->loss);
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
