/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The checks of the cgroup version and of the kernel's features. */
#include <fcntl.h>
#include <string.h>

#include "cli/checks/checks.h"
#include "common/cgroup/scan.h"
#include "common/util/file.h"

#define TREE_CHECK "slurm_cgroups"

static bool has_v1_controllers(const char *mount)
{
	scoped_close int root = file_open(AT_FDCWD, mount, O_PATH);

	return faccessat(root, "freezer", F_OK, 0) == 0 &&
	       faccessat(root, "memory", F_OK, 0) == 0;
}

/* Returns false if no usable cgroups are mounted. */
static bool check_cgroups(const struct node *node, enum hierarchy hierarchy,
			  struct findings *findings)
{
	const char *plugin =
		conf_get(&node->conf, CONF_CGROUP_PLUGIN, "autodetect");
	const char *mount = node_mount(node);
	const char *fitting =
		hierarchy == HIERARCHY_V2 ? "cgroup/v2" : "cgroup/v1";

	if (hierarchy == HIERARCHY_V1 && !has_v1_controllers(mount)) {
		text_add(findings_add(findings, "cgroup", SEVERITY_ERROR,
				      "%s has neither cgroup v2 nor the "
				      "freezer and memory controllers of v1",
				      mount),
			 "Mount them, or correct CgroupMountpoint in "
			 "cgroup.conf");
		return false;
	}
	if (!strcasecmp(plugin, "autodetect") || !strcmp(plugin, fitting))
		findings_add(findings, "cgroup", SEVERITY_OK, "v%d at %s",
			     (int)hierarchy, mount);
	else
		text_add(findings_add(findings, "cgroup", SEVERITY_ERROR,
				      "CgroupPlugin=%s, but %s has v%d", plugin,
				      mount, (int)hierarchy),
			 "Set CgroupPlugin=autodetect in cgroup.conf");
	return true;
}

struct scope_search {
	const struct layout *layout;
	bool lacks_cpuset;
};

/* Note whether Slurm's scope on cgroup v2 lacks the cpuset controller. */
static int look_at_scope(const char *path, enum scan_level level, void *data)
{
	struct scope_search *search = data;
	struct text file = { 0 };

	if (level != SCAN_INNER || search->layout->hierarchy != HIERARCHY_V2)
		return 0;
	text_add(&file, "%s%s/cpuset.cpus", search->layout->mount, path);
	search->lacks_cpuset =
		search->lacks_cpuset || access(file.str, F_OK) < 0;
	return 0;
}

static void check_tree(const struct node *node, struct findings *findings)
{
	const struct layout layout = node_layout(node);
	struct scope_search search = { .layout = &layout };
	int rc = scan_all(&(struct scan){
		.layout = &layout, .visit = look_at_scope, .data = &search });

	if (rc == 0)
		findings_add(findings, TREE_CHECK, SEVERITY_OK,
			     "Slurm's cgroups are in %s%s", layout.mount,
			     layout.slice);
	else if (node_find_slurmd(node, &(pid_t){ 0 }))
		text_add(findings_add(findings, TREE_CHECK, SEVERITY_ERROR,
				      "slurmd runs, but its cgroups cannot be "
				      "seen in %s%s: %s",
				      layout.mount, layout.slice,
				      error_word(rc).str),
			 "Run this check in slurmd's container, with its "
			 "slurm.conf");
	else
		text_add(findings_add(
				 findings, TREE_CHECK, SEVERITY_NOTE,
				 "slurmd has yet to make its cgroups in %s%s",
				 layout.mount, layout.slice),
			 "Run this check again once slurmd runs");
	if (search.lacks_cpuset &&
	    conf_is_yes(&node->conf, CONF_CONSTRAIN_CORES))
		text_add(findings_add(findings, "cpuset", SEVERITY_WARNING,
				      "ConstrainCores=yes has no effect: "
				      "Slurm's scope has no cpuset controller"),
			 "Set EnableControllers=yes in cgroup.conf, and "
			 "delegate cpuset to a container");
}

static void check_feature(const struct node *node, enum feature feature,
			  struct findings *findings)
{
	const struct feature_info *info = feature_info(feature);

	if (info->is_privilege && geteuid() != 0)
		text_add(findings_add(findings, info->key, SEVERITY_NOTE,
				      "only root can look for %s", info->name),
			 "Run this check as root");
	else if (node_has_feature(node, feature))
		findings_add(findings, info->key, SEVERITY_OK, "%s",
			     info->name);
	else
		text_add(findings_add(findings, info->key,
				      info->is_privilege ? SEVERITY_WARNING :
							   SEVERITY_NOTE,
				      "without %s, %s", info->name, info->loss),
			 "%s", info->fix);
}

void check_kernel(const struct node *node, struct findings *findings)
{
	if (!check_cgroups(node, hierarchy_at(node_mount(node)), findings))
		return;
	check_tree(node, findings);
	for (enum feature feature = 0; feature < FEATURE_COUNT; feature++)
		check_feature(node, feature, findings);
}
