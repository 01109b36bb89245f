/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The janitor's round: look at every step, then at the node. */
#include "plugins/proctrack/cgroup2x/janitor/janitor.h"

#include <string.h>

#include "common/cgroup/remove.h"
#include "common/cgroup/scan.h"
#include "common/util/clock.h"
#include "plugins/proctrack/cgroup2x/janitor/dossier.h"
#include "plugins/proctrack/cgroup2x/janitor/keeper.h"

/* The interval grows with the work of a round, between bounds. */
#define INTERVAL_MS_PER_STEP 30
#define BOMB_INTERVAL_MIN_MS 100
#define CALM_INTERVAL_MIN_MS 1000
#define CALM_INTERVAL_MAX_MS 4000
/* While something is in the balance, and the most with a fork bomb. */
#define ALERT_INTERVAL_MS 400
#define FLUSH_MS 200

struct janitor {
	struct office office;
	struct keeper *keeper;
	LIST_HEAD(dossiers, dossier) dossiers;
	enum hierarchy hierarchy;
	int64_t steps;
	bool missed_one;
};

static void destroy(void *state)
{
	struct janitor *janitor = state;
	struct dossier *dossier = LIST_FIRST(&janitor->dossiers);

	while (dossier) {
		struct dossier *next = LIST_NEXT(dossier, link);

		dossier_destroy(dossier);
		dossier = next;
	}
	keeper_destroy(janitor->keeper);
	inquiries_destroy(janitor->office.inquiries);
	reporter_flush(janitor->office.reporter, clock_now_ms() + FLUSH_MS);
	reporter_destroy(janitor->office.reporter);
	free(janitor);
}

static void configure(struct janitor *janitor)
{
	struct office *office = &janitor->office;

	site_load(&office->site);
	reporter_destroy(office->reporter);
	office->reporter = site_reporter(&office->site);
	janitor->hierarchy = hierarchy_at(office->site.mount);
}

static void *create(void)
{
	struct janitor *janitor = calloc(1, sizeof(*janitor));

	if (!janitor)
		return NULL;
	LIST_INIT(&janitor->dossiers);
	configure(janitor);
	janitor->office.inquiries = inquiries_create(janitor->office.site.node);
	janitor->keeper = keeper_create(&janitor->office);
	if (janitor->office.inquiries && janitor->keeper)
		return janitor;
	destroy(janitor);
	return NULL;
}

static void visit_step(const struct stepcg *cg, void *data)
{
	struct janitor *janitor = data;
	struct step_identity identity;
	struct dossier *dossier = LIST_FIRST(&janitor->dossiers);

	janitor->steps++;
	dossier_identify(cg, &identity);
	while (dossier && !dossier_matches(dossier, &identity))
		dossier = LIST_NEXT(dossier, link);
	if (!dossier) {
		dossier = dossier_create(cg, &identity, &janitor->office);
		if (!dossier) {
			janitor->missed_one = true;
			return;
		}
		LIST_INSERT_HEAD(&janitor->dossiers, dossier, link);
	}
	dossier_review(dossier, cg, &janitor->office);
}

static void visit_bare_job(const char *path, void *data)
{
	const struct janitor *janitor = data;

	job_remove_if_empty(janitor->hierarchy, janitor->office.site.mount,
			    path);
}

static int64_t interval_ms(int64_t steps, const struct agenda *agenda)
{
	int64_t work_ms = steps * INTERVAL_MS_PER_STEP;

	if (agenda->bomb)
		return MAX(BOMB_INTERVAL_MIN_MS,
			   MIN(work_ms, ALERT_INTERVAL_MS));
	if (agenda->alert)
		return ALERT_INTERVAL_MS;
	return MAX(CALM_INTERVAL_MIN_MS, MIN(work_ms, CALM_INTERVAL_MAX_MS));
}

static int64_t run_round(void *state)
{
	struct janitor *janitor = state;
	struct office *office = &janitor->office;
	struct agenda agenda = { .view_due_ms = NEVER_MS };
	struct dossier *next;
	bool complete;

	if (site_is_stale(&office->site))
		configure(janitor);
	office->round_ms = clock_now_ms();
	janitor->steps = 0;
	janitor->missed_one = false;
	complete = scan_steps(&(struct scan){ .hierarchy = janitor->hierarchy,
					      .mount = office->site.mount,
					      .node = office->site.node,
					      .step = visit_step,
					      .bare_job = visit_bare_job,
					      .data = janitor }) == 0;
	/* A step that we could not look at may be a stuck one. */
	agenda.stuck = !complete || janitor->missed_one;
	for (struct dossier *dossier = LIST_FIRST(&janitor->dossiers); dossier;
	     dossier = next) {
		next = LIST_NEXT(dossier, link);
		if (complete && dossier_is_closed(dossier, office)) {
			LIST_REMOVE(dossier, link);
			dossier_destroy(dossier);
		} else {
			dossier_add_to_agenda(dossier, office, &agenda);
		}
	}
	inquiries_tidy(office->inquiries, office->round_ms);
	if (keeper_attend(janitor->keeper, office, &agenda))
		agenda.alert = true;
	return interval_ms(janitor->steps, &agenda);
}

const struct service_work janitor_work = {
	.name = "cg2x-janitor",
	.create = create,
	.round = run_round,
	.destroy = destroy,
};
