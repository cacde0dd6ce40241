// SPDX-License-Identifier: MIT
#include "output/export/export.h"

#include "analysis/profile/fleet.h"

struct calls_sum {
	struct export_job *job;
	bool by_site;
	void (*take)(void *context, const struct calls *calls);
	void *context;
	char *measure; /* what the first input's costs are in */
};

static int add_calls(void *context, struct error *err)
{
	struct calls_sum *sum = context;
	struct results *results = sum->job->results;
	struct calls *calls = &results->stacks.calls;
	const char *path = results->pass.input->path, *measure;

	calls->by_site = calls->tree.unsorted = sum->by_site;
	calls->tree.no_arcs = !sum->by_site;
	results->stacks.no_durations = true;
	if (results_read(results, RESULTS_CALLS, err))
		return -1;
	if (!calls->tree.root.total)
		return 0;
	measure = calls->sampled ? calls->functions->sampled->name : "traced instructions";
	if (calls->sampled && !sum->measure)
		notify(sum->job->notice,
		       "this profile is sampled, so its costs are estimates of %s", measure);
	sum->measure = sum->measure ?: xstrdup(measure);
	if (strcmp(measure, sum->measure) != 0)
		return fail(err, "%s counts %s, which cannot be added to %s: export it by itself",
			    path, measure, sum->measure);
	if (calls->tree.abridged)
		notify(sum->job->notice,
		       "%s has too many call paths to keep, so the cheapest are merged into their callers",
		       path);
	sum->take(sum->context, calls);
	return 1;
}

int export_calls(struct export_job *job, bool by_site,
		 void (*take)(void *context, const struct calls *calls), void *context,
		 struct error *err)
{
	struct calls_sum sum = { job, by_site, take, context, NULL };
	int ret = job->each_input(job, add_calls, &sum, err);

	free(sum.measure);
	return ret;
}

struct profile_sum {
	struct results *results;
	bool takes_samples;
	struct fleet fleet;
};

static int add_profile(void *context, struct error *err)
{
	struct profile_sum *sum = context;
	struct profile *profile = &sum->results->profile;
	const struct profile *before = &sum->fleet.profile;
	const char *path = sum->results->pass.input->path;
	bool sampled;

	profile->branches.wanted = sum->takes_samples;
	if (results_read(sum->results, RESULTS_PROFILE, err))
		return -1;
	sampled = profile->branches.summary.records;
	if (!profile->instructions && profile->samples.event && !sampled)
		return fail(err, "%s has only samples, and this format needs a trace%s", path,
			    sum->takes_samples ?
				    " or branch records: use `capture` or `sample -b`" :
				    ": use `capture`");
	if (sampled ? before->instructions :
		      profile->instructions && before->branches.summary.records)
		return fail(
			err,
			"a trace's counts and sampled branches cannot be added: export %s by itself",
			path);
	fleet_add(&sum->fleet, profile);
	return profile->instructions || sampled;
}

int export_sum(struct export_job *job,
	       int (*write)(struct export_job *job, const struct functions *functions,
			    struct error *err),
	       struct error *err)
{
	struct profile_sum sum = { .results = job->results, .takes_samples = job->feedback };
	struct functions functions;
	int ret;

	fleet_init(&sum.fleet);
	ret = job->each_input(job, add_profile, &sum, err);
	if (ret > 0 && !sum.fleet.profile.ranges.count &&
	    sum.fleet.profile.branches.summary.records) {
		ret = fail(err,
			   "no sampled range is in an ELF file that is available (%s): see --symfs",
			   branch_summary_text(&sum.fleet.profile.branches.summary).text);
	} else if (ret > 0 && !sum.fleet.profile.ranges.count) {
		ret = fail(err,
			   "this format needs the ELF files that ran, and not dumps of memory");
	} else if (ret > 0) {
		functions_from_profile(&functions, &sum.fleet.profile);
		ret = write(job, &functions, err) ?: 1;
		functions_free(&functions);
	}
	fleet_free(&sum.fleet);
	return ret;
}

static void warn_of_clash(const struct export_job *job, const struct footprint *footprint)
{
	if (!strcmp(footprint->hidden->name, footprint->shown->name))
		notify(job->notice,
		       "warning: code in %s changed during the trace, and this format can describe only one version: other tools will decode the rest wrongly",
		       footprint->shown->name);
	else
		notify(job->notice,
		       "warning: %s ran at the same addresses as %s, and this format can describe only one: other tools will decode the first wrongly",
		       footprint->hidden->name, footprint->shown->name);
}

static void report_losses(struct export_job *job, const struct trace_writer *format,
			  const struct footprint *footprint, const struct omissions *omissions)
{
	/* A format with no processes names no thread, and so no wrong one. */
	bool wrong_threads = omissions->mixed_threads && !format->one_space;

	omissions_report(omissions, format->carries, job->notice);
	if (footprint->hidden)
		warn_of_clash(job, footprint);
	if (omissions->probed)
		notify(job->notice,
		       "warning: uprobes were hit in %s, and this format cannot describe them: its readers will miss the probed instruction at each hit",
		       omissions->probed->name);
	if (wrong_threads)
		notify(job->notice,
		       "warning: the trace has no thread IDs, and this format can name only one thread for each CPU: its readers will take the others for the first");
	job->inexact = footprint->hidden || omissions->probed || wrong_threads;
}

/* The trace is decoded too, to learn which code it needs. */
int export_trace(struct export_job *job, const struct trace_writer *format, void *writer,
		 struct error *err)
{
	struct pass *pass = &job->results->pass;
	struct omissions omissions;
	struct footprint footprint;
	int ret;

	footprint_attach(&footprint, pass, format->one_space);
	omissions_attach(&omissions, pass);
	pass_add(pass, (struct analysis){ .take_piece = format->take, .context = writer });
	ret = pass_run(pass, err);
	if (!ret && footprint.instructions)
		ret = format->finish(writer, job, &footprint, &omissions, err) ?: 1;
	if (ret > 0)
		report_losses(job, format, &footprint, &omissions);
	omissions_free(&omissions);
	footprint_free(&footprint);
	return ret;
}
