// SPDX-License-Identifier: GPL-2.0
#include <linux/miscdevice.h>
#include <linux/module.h>
#include <linux/sizes.h>
#include <linux/slab.h>

#include "counters/counters.h"
#include "session.h"
#include "trace.h"

/* Each pointer is set once and lasts as long as the file, so mmap() and poll() take no lock. */
struct tt_session {
	struct mutex lock; /* one command at a time */
	struct tt_ring *ring;
	struct tt_trace *trace;
	struct tt_counters *counters;
};

static struct tt_ring *session_ring(struct tt_session *session)
{
	/* Pairs with the release in session_make_ring(). */
	return smp_load_acquire(&session->ring);
}

static struct tt_trace *session_trace(struct tt_session *session)
{
	/* Pairs with the release in session_make_trace(). */
	return smp_load_acquire(&session->trace);
}

static int session_make_ring(struct tt_session *session, size_t size, struct tt_error *err)
{
	struct tt_ring *ring;

	if (session->ring)
		return tt_fail(err, -EINVAL, "the session is already set up: open another");
	ring = tt_ring_create(size);
	if (!ring)
		return tt_fail(err, -ENOMEM,
			       "no memory for a ring of %zu KiB: ask for a smaller one",
			       size / SZ_1K);
	/* Pairs with the acquire in session_ring(). */
	smp_store_release(&session->ring, ring);
	return 0;
}

int tt_session_setup(struct tt_session *session, size_t ring_size, struct tt_error *err)
{
	int ret;

	mutex_lock(&session->lock);
	ret = session_make_ring(session, ring_size, err);
	mutex_unlock(&session->lock);
	return ret;
}

static int session_make_trace(struct tt_session *session, const struct tt_request *request,
			      struct tt_error *err)
{
	struct tt_trace *trace;

	if (!session->ring)
		return tt_fail(err, -EINVAL, "the session has no ring: set it up first");
	if (session->counters)
		return tt_fail(err, -EINVAL, "a session with counters cannot trace: open another");
	if (session->trace)
		return tt_fail(err, -EINVAL, "a session traces only once: open another");
	trace = tt_trace_start(session->ring, request, err);
	if (IS_ERR(trace))
		return PTR_ERR(trace);
	/* Pairs with the acquire in session_trace(). */
	smp_store_release(&session->trace, trace);
	return 0;
}

int tt_session_trace(struct tt_session *session, const struct tt_request *request,
		     struct tt_error *err)
{
	int ret;

	mutex_lock(&session->lock);
	ret = session_make_trace(session, request, err);
	mutex_unlock(&session->lock);
	return ret;
}

int tt_session_stop(struct tt_session *session, struct tt_error *err)
{
	struct tt_trace *trace = session_trace(session);

	if (!trace)
		return tt_fail(err, -EINVAL,
			       "the session has nothing to stop: start a trace first");
	tt_trace_stop(trace, TRACETOOL_END_STOPPED);
	return 0;
}

static int session_make_counters(struct tt_session *session, struct tt_error *err)
{
	if (!session->ring)
		return tt_fail(err, -EINVAL, "the session has no ring: set it up first");
	if (session->trace)
		return tt_fail(err, -EINVAL, "a session that traces cannot count: open another");
	if (!session->counters)
		session->counters = tt_counters_create(session->ring);
	return session->counters ? 0 : tt_fail(err, -ENOMEM, "no memory for counters");
}

int tt_session_count(struct tt_session *session, const struct genl_family *family,
		     struct genl_info *info, struct tt_error *err)
{
	int ret;

	mutex_lock(&session->lock);
	ret = session_make_counters(session, err) ?:
		      tt_counters_request(session->counters, family, info, err);
	mutex_unlock(&session->lock);
	return ret;
}

static int session_open(struct inode *inode, struct file *file)
{
	struct tt_session *session = kzalloc(sizeof(*session), GFP_KERNEL_ACCOUNT);

	if (!session)
		return -ENOMEM;
	mutex_init(&session->lock);
	file->private_data = session;
	return nonseekable_open(inode, file);
}

static int session_release(struct inode *inode, struct file *file)
{
	struct tt_session *session = file->private_data;

	if (session->trace)
		tt_trace_destroy(session->trace);
	if (session->counters)
		tt_counters_destroy(session->counters);
	if (session->ring)
		tt_ring_destroy(session->ring);
	kfree(session);
	return 0;
}

static int session_mmap(struct file *file, struct vm_area_struct *vma)
{
	struct tt_ring *ring = session_ring(file->private_data);

	return ring ? tt_ring_mmap(ring, vma) : -EINVAL;
}

static __poll_t session_poll(struct file *file, poll_table *wait)
{
	struct tt_trace *trace = session_trace(file->private_data);
	struct tt_ring *ring = session_ring(file->private_data);

	if (trace)
		tt_trace_poll(trace);
	return ring ? tt_ring_poll(ring, file, wait) : EPOLLERR;
}

static const struct file_operations session_operations = {
	.owner = THIS_MODULE,
	.open = session_open,
	.release = session_release,
	.mmap = session_mmap,
	.poll = session_poll,
};

static struct miscdevice session_device = {
	.minor = MISC_DYNAMIC_MINOR,
	.name = TRACETOOL_DEVICE_NAME,
	.fops = &session_operations,
	/* An open file can do nothing until a privileged command sets it up. */
	.mode = 0666,
};

struct tt_session *tt_session_of(struct file *file)
{
	return file->f_op == &session_operations ? file->private_data : NULL;
}

int tt_session_init(void)
{
	return misc_register(&session_device);
}

void tt_session_exit(void)
{
	misc_deregister(&session_device);
}
