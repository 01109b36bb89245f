/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Which option a job asked for its memory with. */
#include "plugins/task/cgroup2x/oom/request.h"

#include <inttypes.h>

#include "common/util/environment.h"

#define MIB (UINT64_C(1) << 20)

static const struct {
	const char *name;
	const char *variable;
} options[] = {
	[OPTION_PER_NODE] = { "--mem", "SLURM_MEM_PER_NODE" },
	[OPTION_PER_CPU] = { "--mem-per-cpu", "SLURM_MEM_PER_CPU" },
	[OPTION_PER_GPU] = { "--mem-per-gpu", "SLURM_MEM_PER_GPU" },
};

static bool fits(enum memory_option option, uint64_t value_mb,
		 uint64_t total_mb)
{
	return value_mb && total_mb &&
	       (option == OPTION_PER_NODE ? total_mb == value_mb :
					    total_mb % value_mb == 0);
}

/* A job inherits the variables of the job that submitted it. */
struct request request_find(char *const *environment,
			    const struct allocation *allocation)
{
	const struct request unknown = { .allocation = *allocation };
	struct request found = unknown;

	for (enum memory_option option = OPTION_PER_NODE;
	     option <= OPTION_PER_GPU; option++) {
		struct text name = { 0 };
		uint64_t value_mb;

		text_add(&name, "%s%s", options[option].variable,
			 allocation->suffix);
		value_mb = environment_number(environment, name.str);
		if (!fits(option, value_mb, allocation->job_mb))
			continue;
		if (found.option)
			return unknown;
		found.option = option;
		found.value_mb = value_mb;
	}
	return found;
}

/* As the options take it. */
static void add_size(struct text *text, uint64_t size_mb)
{
	if (size_mb % 1024)
		text_add(text, "%" PRIu64 "M", size_mb);
	else
		text_add(text, "%" PRIu64 "G", size_mb / 1024);
}

static void add_job_option(const struct request *request, uint64_t named_bytes,
			   struct text *text)
{
	const struct allocation *allocation = &request->allocation;
	const bool is_default = request->option == allocation->default_option &&
				request->value_mb == allocation->default_mb;

	if (!request->option) {
		text_add(text, "more with --mem, --mem-per-cpu or "
			       "--mem-per-gpu, whichever the job uses");
		return;
	}
	text_add(text, "more with %s", options[request->option].name);
	if (request->value_mb * MIB == named_bytes) {
		text_add(text, "%s",
			 is_default ? " (now the site's default)" : "");
		return;
	}
	text_add(text, " (now ");
	add_size(text, request->value_mb);
	text_add(text, "%s)", is_default ? ", the site's default" : "");
}

/* The kernel rounds a limit down to whole pages. */
static bool is_below(uint64_t limit_bytes, uint64_t bytes)
{
	return growth(limit_bytes, bytes) >= MIB;
}

static bool is_about_step(const struct allocation *allocation, bool for_step)
{
	return for_step && allocation->step_mb &&
	       allocation->step_mb < allocation->job_mb;
}

/*
 * MaxRAMPercent can give a smaller request the limit of the whole node. A step
 * that is throttled has not reached that, and named_bytes is then its request.
 */
static bool has_whole_node(const struct allocation *allocation,
			   uint64_t named_bytes)
{
	const uint64_t limit = MIN(allocation->job_limit_bytes,
				   named_bytes ? named_bytes : UINT64_MAX);

	return allocation->node_mb &&
	       (allocation->job_mb >= allocation->node_mb ||
		(limit && !is_below(limit, allocation->node_limit_bytes)));
}

/* Nothing tells slurmstepd of srun's options, only of their result. */
void request_add_advice(const struct request *request, bool for_step,
			uint64_t named_bytes, struct text *text)
{
	const struct allocation *allocation = &request->allocation;
	const bool is_step = is_about_step(allocation, for_step);

	if (!is_step && has_whole_node(allocation, named_bytes)) {
		text_add(text, "more or larger nodes: the job has all that "
			       "this one gives");
	} else if (!is_step) {
		add_job_option(request, named_bytes, text);
	} else if (!has_whole_node(allocation, named_bytes) &&
		   (!request->option || fits(request->option, request->value_mb,
					     allocation->step_mb))) {
		add_job_option(request, named_bytes, text);
		text_add(text,
			 ", or with srun's own memory option if it has one");
	} else {
		text_add(text, "more with srun's own memory option, which "
			       "gives this step ");
		add_size(text, allocation->step_mb);
		text_add(text, " of the job's ");
		add_size(text, allocation->job_mb);
	}
}

void request_add_shortfall(const struct request *request, bool for_step,
			   uint64_t limit_bytes, struct text *text)
{
	const struct allocation *allocation = &request->allocation;
	const bool is_step = is_about_step(allocation, for_step);
	uint64_t asked_mb = is_step ? allocation->step_mb : allocation->job_mb;
	uint64_t first_bytes = is_step ? allocation->step_limit_bytes :
					 allocation->job_limit_bytes;

	if (is_below(limit_bytes, first_bytes))
		text_add(text,
			 " The limit was lowered from %s while the step ran.",
			 size_word(first_bytes).str);
	else if (is_below(limit_bytes, asked_mb * MIB))
		text_add(text,
			 " The site sets the limit at %.0f%% of the request.",
			 100 * (double)limit_bytes / (double)(asked_mb * MIB));
}
