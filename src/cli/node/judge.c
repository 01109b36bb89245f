/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The checks of the installation, and of the lines that switch it on. */
#include "cli/node/judge.h"

#include <string.h>

#define RESTART ", and restart slurmd"

static void judge_release(const struct install *install,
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
	else
		text_add(findings_add(findings, check, SEVERITY_ERROR,
				      "cannot tell Slurm's release: %s",
				      install->problem.str),
			 "Install Slurm " BUILT_FOR_SLURM ", or build cgroup2x "
			 "with --with-plugindir set to Slurm's PluginDir");
}

static void judge_files(const struct node *node, struct findings *findings)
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

/* Slurm takes "cgroup" for "task/cgroup". */
static bool is_plugin(const char *word, const char *prefix, const char *name)
{
	const char *bare = text_after(word, prefix);
	const char *end = text_after(bare ? bare : word, name);

	return end && (!*end || *end == ',');
}

static void judge_proctrack(const struct conf *conf, struct findings *findings)
{
	const char *type =
		conf_get(conf, CONF_PROCTRACK_TYPE, "proctrack/cgroup");

	if (is_plugin(type, "proctrack/", "cgroup2x"))
		findings_add(findings, "proctrack", SEVERITY_OK,
			     "ProctrackType=%s", type);
	else
		text_add(findings_add(findings, "proctrack", SEVERITY_WARNING,
				      "not switched: ProctrackType=%s", type),
			 "Set ProctrackType=proctrack/cgroup2x in "
			 "slurm.conf" RESTART);
}

static void judge_task(const struct conf *conf, struct findings *findings)
{
	const char *list = conf_get(conf, CONF_TASK_PLUGIN, "task/none");
	struct text others = { 0 };
	bool ours = false;
	bool stock = false;
	struct text *fix;

	for (const char *at = list; *(at += strspn(at, ","));
	     at += strcspn(at, ",")) {
		if (is_plugin(at, "task/", "cgroup2x"))
			ours = true;
		else if (is_plugin(at, "task/", "cgroup"))
			stock = true;
		else if (!is_plugin(at, "task/", "none"))
			text_add(&others, ",%.*s", (int)strcspn(at, ","), at);
	}
	if (ours && !stock) {
		findings_add(findings, "task", SEVERITY_OK, "TaskPlugin=%s",
			     list);
		return;
	}
	fix = findings_add(
		findings, "task", ours ? SEVERITY_ERROR : SEVERITY_WARNING,
		"%s: TaskPlugin=%s",
		ours ? "two plugins would confine each step" : "not switched",
		list);
	text_add(fix, "Set TaskPlugin=task/cgroup2x%s in slurm.conf" RESTART,
		 others.str);
}

static void judge_settings(const struct node *node, struct findings *findings)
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
			 "Set Enforce=yes once the reports look right");
	else
		findings_add(findings, "settings", SEVERITY_OK, "valid");
}

void judge_node(const struct node *node, struct findings *findings)
{
	if (node->has_conf)
		findings_add(findings, "slurm_conf", SEVERITY_OK, "%s",
			     node->conf_path.str);
	else
		text_add(findings_add(findings, "slurm_conf", SEVERITY_ERROR,
				      "%s", node->problem.str),
			 "Make the file readable, or name slurm.conf with "
			 "--config");
	if (node->has_install) {
		judge_release(&node->install, findings);
		judge_files(node, findings);
	}
	if (node->has_conf) {
		judge_proctrack(&node->conf, findings);
		judge_task(&node->conf, findings);
		judge_settings(node, findings);
		judge_traps(node, findings);
	}
	judge_kernel(node, findings);
}
