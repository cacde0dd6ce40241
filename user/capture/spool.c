// SPDX-License-Identifier: MIT
#include "capture/spool.h"

/* Limits the queued images, because each holds a file descriptor. */
#define IMAGES_MAX 256
#define STEP_BYTES MIB

struct spool_job {
	STAILQ_ENTRY(spool_job) link;
	struct image_copy *copy; /* NULL if the job is @record */
	struct record *record;
};

static size_t job_size(const struct record *record)
{
	return sizeof(struct spool_job) + sizeof(*record) + record->fixed_size + record->tail_size;
}

void spool_init(struct spool *spool, int fd)
{
	*spool = (struct spool){ 0 };
	STAILQ_INIT(&spool->jobs);
	writer_init(&spool->writer, fd);
}

static void drop_first(struct spool *spool)
{
	struct spool_job *job = STAILQ_FIRST(&spool->jobs);

	STAILQ_REMOVE_HEAD(&spool->jobs, link);
	if (job->copy) {
		spool->images--;
		image_copy_free(job->copy);
	} else {
		spool->bytes -= job_size(job->record);
		free(job->record);
	}
	free(job);
}

/* Writes about @bytes of records, but stops at an image. */
static void write_records(struct spool *spool, size_t bytes)
{
	size_t goal = spool->bytes - min(bytes, spool->bytes);

	while (spool->bytes > goal && !STAILQ_FIRST(&spool->jobs)->copy) {
		writer_put(&spool->writer, STAILQ_FIRST(&spool->jobs)->record);
		drop_first(spool);
	}
}

static void step(struct spool *spool)
{
	struct image_copy *copy = STAILQ_FIRST(&spool->jobs)->copy;
	/* A larger file is better than lost trace. */
	bool hurry = spool->bytes > SPOOL_BYTES_MAX / 2;

	if (!copy)
		write_records(spool, STEP_BYTES);
	else if (image_copy_step(copy, &spool->compressor, &spool->writer, hurry))
		drop_first(spool);
}

static void enqueue(struct spool *spool, struct spool_job *job)
{
	STAILQ_INSERT_TAIL(&spool->jobs, job, link);
	while (spool->bytes > SPOOL_BYTES_MAX || spool->images > IMAGES_MAX)
		step(spool);
}

void spool_put(struct spool *spool, const struct record *record)
{
	struct spool_job *job;

	if (spool->divert && spool->divert(spool->context, record))
		return;
	/* Write twice as much as is added, so that the queue empties however fast trace arrives. */
	write_records(spool, 2 * job_size(record));
	if (STAILQ_EMPTY(&spool->jobs)) {
		writer_put(&spool->writer, record);
		return;
	}
	spool->bytes += job_size(record);
	job = xnew(struct spool_job);
	job->record = record_copy(record);
	enqueue(spool, job);
}

void spool_put_image(struct spool *spool, struct image_copy *copy)
{
	struct spool_job *job = xnew(struct spool_job);

	job->copy = copy;
	spool->images++;
	enqueue(spool, job);
}

bool spool_work(struct spool *spool)
{
	if (!STAILQ_EMPTY(&spool->jobs))
		step(spool);
	writer_flush(&spool->writer);
	return !STAILQ_EMPTY(&spool->jobs) && !spool->writer.error;
}

void spool_free(struct spool *spool)
{
	while (!STAILQ_EMPTY(&spool->jobs))
		drop_first(spool);
	compressor_free(&spool->compressor);
	writer_free(&spool->writer);
}
