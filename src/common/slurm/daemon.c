/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The configuration and the log of the daemon that has loaded the plugin. */
#include "common/slurm/daemon.h"

#include "common/cgroup/features.h"
#include "common/report/outbox.h"
#include "common/settings/settings_file.h"
#include "common/slurm/compat.h"
#include "common/util/clock.h"

static void locate_event_log(struct node_config *config)
{
	struct text pattern = { 0 };
	char *path;

	settings_event_log(&config->settings, conf->logfile, config->spool_dir,
			   &pattern);
	path = xstrdup(pattern.str);
	xstrsubstituteall(path, "%n", config->node);
	xstrsubstituteall(path, "%h", conf->hostname ? conf->hostname : "");
	text_copy(config->event_log, sizeof(config->event_log), path);
	xfree(path);
}

static void copy_or_empty(char *to, size_t size, const char *from)
{
	text_copy(to, size, from ? from : "");
}

/*
 * The path of cgroup2x.conf, which the caller frees with xfree(). It is
 * normally beside slurm.conf. On a configless node, slurm.conf is in a cache,
 * and Slurm does not send our file there. If the cache lacks the file, we look
 * in the default folder of slurm.conf.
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

/*
 * Read the fields that a reconfigure can change while slurmd runs. Apart from
 * those of daemon_load_settings(), the other fields are read only once. A
 * change to them takes a restart, and during a reconfigure Slurm frees their
 * strings without a lock.
 */
static void load_changeable(struct node_config *config)
{
	const slurm_conf_t *slurm = slurm_conf_lock();

	copy_or_empty(config->unkillable_program,
		      sizeof(config->unkillable_program),
		      slurm->unkillable_program);
	config->timeouts = (struct step_timeouts){
		.kill_wait_ms = slurm->kill_wait * SECOND_MS,
		.timeout_ms = slurm->unkillable_timeout * SECOND_MS,
		.has_program = *config->unkillable_program,
		.epilog_in_job = slurm->prolog_flags & SLURM_EPILOG_IN_JOB,
	};
	config->has_private_jobs = slurm->private_data & PRIVATE_DATA_JOBS;
	config->logs_debug = get_log_level() >= LOG_LEVEL_DEBUG;
	config->loaded_at = slurm->last_update;
	slurm_conf_unlock();
}

int daemon_load_settings(struct node_config *config)
{
	char *path = locate_settings();
	char *parameters = xstrdup(slurm_conf_lock()->launch_params);
	struct text problem = { 0 };
	int rc;

	slurm_conf_unlock();
	rc = settings_load(&config->settings, parameters, path, &problem);
	if (rc < 0)
		error("cgroup2x: %s%s", problem.str,
		      running_in_slurmstepd() ? ". This step runs with the "
						"defaults and Enforce=no." :
						"");
	locate_event_log(config);
	xfree(parameters);
	xfree(path);
	return rc;
}

/*
 * Find the folder of Slurm's commands, which need not be in the system's PATH.
 * For PREFIX/sbin/slurmstepd it is PREFIX/bin.
 */
static void locate_commands(struct node_config *config)
{
	const char *stepd = conf->stepd_loc ? conf->stepd_loc : "";
	const char *sbin = text_last(stepd, "/sbin/");
	struct text path = { 0 };

	if (sbin && *stepd == '/')
		text_add(&path, "%.*s/bin", (int)(sbin - stepd), stepd);
	text_copy(config->bin_dir, sizeof(config->bin_dir), path.str);
}

void daemon_load_config(struct node_config *config)
{
	copy_or_empty(config->node, sizeof(config->node), conf->node_name);
	copy_or_empty(config->spool_dir, sizeof(config->spool_dir),
		      conf->spooldir);
	copy_or_empty(config->conf_file, sizeof(config->conf_file),
		      conf->conffile);
	copy_or_empty(config->plugin_dirs, sizeof(config->plugin_dirs),
		      slurm_conf.plugindir);
	locate_commands(config);
	compat_find_layout(&config->layout);
	config->has_our_proctrack =
		xstrstr(slurm_conf.proctrack_type, "cgroup2x");
	config->signals_children = compat_signals_children();
	config->reloads_in_place = !SLURM_SINCE(23, 11);
	load_changeable(config);
}

bool daemon_reload_config(struct node_config *config)
{
	if (!config->reloads_in_place ||
	    slurm_conf.last_update == config->loaded_at)
		return false;
	load_changeable(config);
	daemon_load_settings(config);
	return true;
}

void daemon_log_missing(const struct node_config *config, enum feature feature)
{
	const struct feature_info *lacked = feature_info(feature);

	if (!lacked->is_privilege)
		info("cgroup2x: cgroup v%d on this node lacks %s: %s",
		     (int)config->layout.hierarchy, lacked->name, lacked->loss);
	else if (privilege_mark_missing(feature, config->spool_dir))
		info("cgroup2x: %s lacks %s: %s",
		     running_in_slurmd() ? "slurmd" : "slurmstepd",
		     lacked->name, lacked->loss);
}

void daemon_log(enum report_level level, const char *line)
{
	if (level == REPORT_ERROR)
		error("%s", line);
	else if (level == REPORT_INFO)
		info("%s", line);
	else
		debug("%s", line);
}

struct reporter *daemon_outbox(const struct node_config *config)
{
	return outbox_create(&(struct outbox_config){
		.log = daemon_log,
		.debug = config->logs_debug,
		.user_fd = STDERR_FILENO,
		.event_log = config->event_log,
		.spool_dir =
			config_event_program(config) ? config->spool_dir : NULL,
	});
}
