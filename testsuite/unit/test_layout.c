/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Finding Slurm's cgroups from inside containers and pods. */
#include "common/cgroup/layout.h"
#include "common/proc/proc.h"
#include "common/util/text.h"
#include "support/scratch.h"
#include "support/unit.h"

#define POD "/kubepods.slice/pod.slice"
#define SLURMD 7

static void put_proc(pid_t pid, const char *name, const char *content)
{
	struct text path = { 0 };

	proc_set_root(".");
	text_add(&path, "%d/%s", pid, name);
	put(path.str, content);
}

static struct layout find_v2(const char *slice, bool below_init)
{
	struct layout layout = { .hierarchy = HIERARCHY_V2 };

	layout_locate(&layout, slice, below_init, SLURMD);
	return layout;
}

TEST(slurm_builds_on_the_parent_of_the_cgroup_of_pid_1)
{
	put_proc(1, "cgroup", "0::/init.scope\n");
	put_proc(SLURMD, "cgroup", "0::/system.slice/slurmd.service\n");
	assert_string_equal(find_v2(NULL, true).slice, "/system.slice");
	put_proc(1, "cgroup", "0::" POD "/cri-containerd-x.scope\n");
	assert_string_equal(find_v2(NULL, true).slice, POD "/system.slice");
	assert_string_equal(find_v2("slurm", true).slice, POD "/slurm");
	assert_string_equal(find_v2(NULL, false).slice, "/system.slice");
}

TEST(a_slurmd_in_its_scope_shows_the_way_wherever_pid_1_has_gone)
{
	put_proc(1, "cgroup", "0::/init/system\n");
	put_proc(SLURMD, "cgroup", "0::/slurm/node1_slurmstepd.scope/slurmd\n");
	assert_string_equal(find_v2(NULL, true).slice, "/slurm");
}

TEST(paths_start_at_the_mount_point_even_if_that_is_not_the_root)
{
	struct layout layout = { .hierarchy = HIERARCHY_V1, .mount = "/cg" };
	char path[64];

	put_proc(getpid(), "mountinfo",
		 "9 1 0:9 /docker/box /cg/freezer rw - cgroup cgroup "
		 "rw,freezer\n");
	put_proc(1, "cgroup", "3:freezer:/docker/box/slurm\n");
	put_proc(2, "cgroup", "3:freezer:/docker/boxer\n");
	layout_locate(&layout, NULL, true, SLURMD);
	assert_int_equal(
		layout_cgroup_of(&layout, 1, "freezer", path, sizeof(path)), 0);
	assert_string_equal(path, "/slurm");
	assert_int_equal(
		layout_cgroup_of(&layout, 2, "freezer", path, sizeof(path)),
		-ENOENT);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		SCRATCH_TEST(slurm_builds_on_the_parent_of_the_cgroup_of_pid_1),
		SCRATCH_TEST(
			a_slurmd_in_its_scope_shows_the_way_wherever_pid_1_has_gone),
		SCRATCH_TEST(
			paths_start_at_the_mount_point_even_if_that_is_not_the_root),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
