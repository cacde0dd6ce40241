// SPDX-License-Identifier: MIT
/* The module's counter commands, with requests that libtracetool never sends. */
#include <errno.h>
#include <linux/perf_event.h>

#include "module/session.h"
#include "uapi/linux/tracetool_pmc.h"

#undef min
#undef max
#include "lib/test.h"

#define NOBODY 65534

static const struct tracetool_pmc_event faults = { .type = PERF_TYPE_SOFTWARE,
						   .config = PERF_COUNT_SW_PAGE_FAULTS };
static struct module_session session;
static struct error err;

FIXTURE(abi){};

FIXTURE_SETUP(abi)
{
	int ret = module_open(&session, TRACETOOL_RING_SIZE_MIN, &err);

	if (ret == -ENOENT || ret == -EPERM)
		SKIP(return, "%s", err.text);
	ASSERT_EQ(0, ret);
}

FIXTURE_TEARDOWN(abi)
{
	module_close(&session);
}

static int read_id(const struct nlattr *attribute, void *id)
{
	*(u32 *)id = mnl_attr_get_u32(attribute);
	return MNL_CB_OK;
}

/* Returns the ID or a negative errno. An attribute of type zero is left out. */
static int allocate(const void *events, size_t size, u32 flags, u16 type, u64 value)
{
	struct nlmsghdr *request = module_begin(&session, TRACETOOL_CMD_PMC_ALLOCATE);
	u32 id = 0;

	mnl_attr_put(request, TRACETOOL_PMC_A_EVENTS, size, events);
	mnl_attr_put_u32(request, TRACETOOL_PMC_A_FLAGS, flags);
	if (type == TRACETOOL_PMC_A_PERIOD)
		mnl_attr_put_u64(request, type, value);
	else if (type)
		mnl_attr_put_u32(request, type, value);
	return module_send(&session, read_id, &id, &err) ?: (int)id;
}

static int allocate_faults(u32 flags, u16 type, u64 value)
{
	return allocate(&faults, sizeof(faults), flags, type, value);
}

/* A @tid of zero is left out. */
static int command(enum tracetool_command number, u32 id, u32 tid)
{
	struct nlmsghdr *request = module_begin(&session, number);

	mnl_attr_put_u32(request, TRACETOOL_PMC_A_ID, id);
	if (tid)
		mnl_attr_put_u32(request, TRACETOOL_PMC_A_TID, tid);
	return module_send(&session, NULL, NULL, &err);
}

TEST_F(abi, bad_counters_are_refused)
{
	struct tracetool_pmc_event events[TRACETOOL_PMC_EVENTS_MAX + 1] = { faults, faults };

	EXPECT_EQ(-EINVAL, allocate(events, 0, 0, 0, 0));
	EXPECT_EQ(-EINVAL, allocate(events, sizeof(faults) + 4, 0, 0, 0));
	EXPECT_EQ(-ERANGE, allocate(events, sizeof(events), 0, 0, 0));
	events[1].exclude = 1U << 31;
	EXPECT_EQ(-EINVAL, allocate(events, 2 * sizeof(faults), 0, 0, 0));
	events[1] = (struct tracetool_pmc_event){ .type = INT32_MAX };
	EXPECT_EQ(-ENOENT, allocate(events, 2 * sizeof(faults), 0, 0, 0));
	EXPECT_EQ(-EINVAL, allocate_faults(1U << 31, 0, 0));
	EXPECT_EQ(-EINVAL, allocate_faults(TRACETOOL_PMC_F_FREQUENCY, 0, 0));
	EXPECT_EQ(-EINVAL,
		  allocate_faults(TRACETOOL_PMC_F_FREQUENCY, TRACETOOL_PMC_A_PERIOD, BIT(40)));
	EXPECT_EQ(-EINVAL, allocate_faults(0, TRACETOOL_PMC_A_PERIOD, 0));
	EXPECT_EQ(-EINVAL, allocate_faults(0, TRACETOOL_PMC_A_PERIOD, BIT(63)));
	EXPECT_EQ(-ENODEV, allocate_faults(0, TRACETOOL_PMC_A_CPU, UINT32_MAX));
	EXPECT_EQ(-EINVAL, allocate_faults(TRACETOOL_PMC_F_THREADS, TRACETOOL_PMC_A_CPU, 0));
	EXPECT_EQ(-EINVAL, allocate_faults(0, TRACETOOL_PMC_A_TID, 1));
}

TEST_F(abi, commands_need_their_counter_and_their_thread)
{
	int id = allocate_faults(0, 0, 0), system = allocate_faults(0, TRACETOOL_PMC_A_CPU, 0);

	ASSERT_TRUE(id > 0 && system > id);
	EXPECT_EQ(-EINVAL, command(TRACETOOL_CMD_PMC_ATTACH, id, 0));
	EXPECT_EQ(-EINVAL, command(TRACETOOL_CMD_PMC_WRITE, id, 0));
	EXPECT_EQ(-ESRCH, command(TRACETOOL_CMD_PMC_ATTACH, id, UINT32_MAX));
	EXPECT_EQ(-ESRCH, command(TRACETOOL_CMD_PMC_DETACH, id, gettid()));
	EXPECT_EQ(0, command(TRACETOOL_CMD_PMC_ATTACH, id, gettid()));
	EXPECT_EQ(-EEXIST, command(TRACETOOL_CMD_PMC_ATTACH, id, gettid()));
	EXPECT_EQ(-EINVAL, command(TRACETOOL_CMD_PMC_ATTACH, system, gettid()));
	EXPECT_EQ(0, command(TRACETOOL_CMD_PMC_RELEASE, id, 0));
	EXPECT_EQ(-EBADF, command(TRACETOOL_CMD_PMC_RELEASE, id, 0));
	EXPECT_EQ(-EBADF, command(TRACETOOL_CMD_PMC_READ, id, 0));
	EXPECT_GT(allocate_faults(0, 0, 0), system);
}

TEST_F(abi, a_session_that_counts_cannot_trace)
{
	ASSERT_GT(allocate_faults(0, 0, 0), 0);
	mnl_attr_put_u32(module_begin(&session, TRACETOOL_CMD_TRACE), TRACETOOL_A_PID, getpid());
	EXPECT_EQ(-EINVAL, module_send(&session, NULL, NULL, &err));
	EXPECT_NE(NULL, strstr(err.text, "counters cannot trace"));
}

TEST_F(abi, counting_needs_privilege)
{
	int id = allocate_faults(0, TRACETOOL_PMC_A_CPU, 0);

	ASSERT_EQ(0, setuid(NOBODY));
	EXPECT_EQ(-EPERM, allocate_faults(0, 0, 0));
	EXPECT_EQ(-EPERM, command(TRACETOOL_CMD_PMC_READ, id, 0));
}

TEST_HARNESS_MAIN
