/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The checks of the installation, and of the lines that switch it on. */
#include <string.h>

#include "cli/checks/checks.h"
#include "cli/node/node.h"
#include "common/janitor_protocol.h"

#define RESTART ", and restart slurmd"

/*
 * How to make Slurm load other plugins. Before 23.11, a reconfigure does not.
 */
static const char *reload_words(const struct node *node)
{
	return node_is_since(node, RELEASE(23, 11)) ?
		       "run scontrol reconfigure" :
		       "restart slurmctld and slurmd";
}

static void check_release(const struct install *install,
			  struct findings *findings)
{
	const char *check = "slurm_release";

	if (install->is_ours)
		findings_add(findings, check, SEVERITY_OK,
			     "Slurm %s, which cgroup2x was built for",
			     install->release.str);
	else if (*install->release.str)
		text_add(findings_add(findings, check, SEVERITY_ERROR,
				      "Slurm %s will refuse plugins that were "
				      "built for " BUILT_FOR_SLURM,
				      install->release.str),
			 "Install a cgroup2x that was built for Slurm %s",
			 install->release.str);
	else if (install->is_unsafe)
		text_add(findings_add(findings, check, SEVERITY_WARNING,
				      "did not load Slurm's library to ask its "
				      "release, since another user can change "
				      "it: %s",
				      install->problem.str),
			 "Let only root write there: slurmd runs that code as "
			 "root");
	else
		text_add(findings_add(findings, check, SEVERITY_ERROR,
				      "cannot tell Slurm's release: %s",
				      install->problem.str),
			 "Install Slurm " BUILT_FOR_SLURM ", or build cgroup2x "
			 "with --with-plugindir set to Slurm's PluginDir");
}

static void check_files(const struct node *node, struct findings *findings)
{
	const struct install *install = &node->install;
	const char *dirs = node_plugin_dirs(node);

	if (install->has_proctrack && install->has_task)
		findings_add(findings, "plugin_files", SEVERITY_OK,
			     "both plugins are in %s", dirs);
	else
		text_add(findings_add(findings, "plugin_files", SEVERITY_ERROR,
				      "%s has no %s_cgroup2x.so", dirs,
				      install->has_proctrack ? "task" :
							       "proctrack"),
			 "Install cgroup2x there, or add its folder to "
			 "PluginDir in slurm.conf");
}

static void check_janitor(const struct install *install,
			  struct findings *findings)
{
	struct text *fix = NULL;

	if (install->janitor_rc < 0)
		fix = findings_add(findings, "janitor", SEVERITY_ERROR,
				   "cannot run " JANITOR_PATH ": %s",
				   error_word(install->janitor_rc).str);
	else if (strcmp(install->janitor_build, BUILD_NAME) != 0)
		fix = findings_add(findings, "janitor", SEVERITY_ERROR,
				   JANITOR_PATH " is of another build: %s",
				   install->janitor_build);
	else
		findings_add(findings, "janitor", SEVERITY_OK, JANITOR_PATH);
	if (fix)
		text_add(fix, "Install all of " BUILD_NAME RESTART);
}

/*
 * Whether word names this plugin. As in Slurm, the prefix is optional, so
 * "cgroup" means "task/cgroup".
 */
static bool is_plugin(const char *word, const char *prefix, const char *name)
{
	const char *bare = text_after(word, prefix);
	const char *end = text_after(bare ? bare : word, name);

	return end && (!*end || *end == ',');
}

/* Returns whether ProctrackType names our plugin. */
static bool check_proctrack(const struct node *node, struct findings *findings)
{
	const char *type =
		conf_get(&node->conf, CONF_PROCTRACK_TYPE, "proctrack/cgroup");

	if (is_plugin(type, "proctrack/", "cgroup2x"))
		findings_add(findings, "proctrack", SEVERITY_OK,
			     "ProctrackType=%s", type);
	else
		text_add(findings_add(findings, "proctrack", SEVERITY_WARNING,
				      "not switched: ProctrackType=%s", type),
			 "Set ProctrackType=proctrack/cgroup2x in "
			 "slurm.conf on all nodes, and %s",
			 reload_words(node));
	return is_plugin(type, "proctrack/", "cgroup2x");
}

/* Returns whether TaskPlugin makes Slurm load our plugin. */
static bool check_task(const struct node *node, struct findings *findings)
{
	const char *list = conf_get(&node->conf, CONF_TASK_PLUGIN, "task/none");
	/* From 23.11, Slurm ignores a whole list that has "none" anywhere. */
	bool is_dropped = node_is_since(node, RELEASE(23, 11)) &&
			  strcasestr(list, "none");
	const char *trouble = "not switched";
	struct text others = { 0 };
	bool has_ours = false;
	bool has_stock = false;
	struct text *fix;

	for (const char *at = list + strspn(list, ","); *at;
	     at += strspn(at, ",")) {
		const size_t length = strcspn(at, ",");
		struct text name = { 0 };

		text_add(&name, "%.*s", (int)length, at);
		at += length;
		if (is_plugin(name.str, "task/", "cgroup2x"))
			has_ours = true;
		else if (is_plugin(name.str, "task/", "cgroup"))
			has_stock = true;
		else if (!strcasestr(name.str, "none"))
			text_add(&others, ",%s", name.str);
	}
	if (has_ours && !has_stock && !is_dropped) {
		findings_add(findings, "task", SEVERITY_OK, "TaskPlugin=%s",
			     list);
		return true;
	}
	if (has_ours)
		trouble = is_dropped ? "\"none\" makes Slurm drop the whole "
				       "list, so no step is confined" :
				       "two plugins would confine each step";
	fix = findings_add(findings, "task",
			   has_ours ? SEVERITY_ERROR : SEVERITY_WARNING,
			   "%s: TaskPlugin=%s", trouble, list);
	text_add(fix,
		 "Set TaskPlugin=task/cgroup2x%s in slurm.conf on all nodes, "
		 "and %s",
		 others.str, reload_words(node));
	return has_ours && !is_dropped;
}

/*
 * Compare the plugins that slurmd has loaded with those that slurm.conf wants.
 */
static void check_running(const struct node *node, bool wants_proctrack,
			  bool wants_task, struct findings *findings)
{
	const struct running running = node_inspect_slurmd(node);
	const char *check = "running";
	const char *trouble = NULL;

	if (!running.is_known) {
		text_add(findings_add(findings, check, SEVERITY_NOTE, "%s",
				      running.has_slurmd ?
					      "cannot see which plugins slurmd "
					      "has loaded" :
					      "slurmd does not run"),
			 "%s",
			 running.has_slurmd ?
				 "Run this as root, where slurmd runs" :
				 "Start it, and run this again");
		return;
	}
	if (running.has_proctrack != wants_proctrack ||
	    running.has_task != wants_task) {
		text_add(findings_add(findings, check, SEVERITY_WARNING,
				      "slurmd has other plugins loaded than "
				      "slurm.conf names"),
			 "To load them, %s", reload_words(node));
		return;
	}
	if (running.is_replaced)
		trouble = "slurmd has plugins loaded whose files have since "
			  "been replaced";
	else if ((wants_proctrack || wants_task) && !running.has_janitor)
		trouble = "slurmd has no janitor; its log says why";
	if (trouble)
		text_add(findings_add(findings, check, SEVERITY_WARNING, "%s",
				      trouble),
			 "Restart slurmd");
	else if (running.has_janitor)
		findings_add(findings, check, SEVERITY_OK,
			     "slurmd has loaded cgroup2x, and has a janitor");
}

static void check_settings(const struct node *node, struct findings *findings)
{
	if (!node->has_settings)
		text_add(findings_add(findings, "settings", SEVERITY_ERROR,
				      "%s", node->problem.str),
			 "Put that right: slurmd cannot start with the plugins "
			 "until then");
	else if (!node->settings.value[SETTING_ENFORCE])
		text_add(findings_add(findings, "settings", SEVERITY_NOTE,
				      "Enforce=no: the policies only report "
				      "what they would have done"),
			 "Read the verdict in cgroup2x report, and then set "
			 "Enforce=yes");
	else
		findings_add(findings, "settings", SEVERITY_OK, "valid");
}

void check_install(const struct node *node, struct findings *findings)
{
	check_release(&node->install, findings);
	check_files(node, findings);
	check_janitor(&node->install, findings);
}

void check_switch(const struct node *node, struct findings *findings)
{
	const bool wants_proctrack = check_proctrack(node, findings);
	const bool wants_task = check_task(node, findings);

	check_running(node, wants_proctrack, wants_task, findings);
	check_settings(node, findings);
}
