// SPDX-License-Identifier: MIT
/* From names to attributes, on machines that are only a sysfs. Each test is a new process. */
#include <errno.h>

#include "counters/library.h"
#include "support/story.h"

#include "kselftest_harness.h"

#define DEVICES "bus/event_source/devices/"

static void file(const char *pmu, const char *name, const char *text)
{
	char *path = xasprintf(DEVICES "%s/%s", pmu, name), *line = xasprintf("%s\n", text);

	scratch_text(path, line);
	free(line);
	free(path);
}

static void add_core(const char *name, const char *type, const char *cpus)
{
	file(name, "type", type);
	file(name, "cpus", cpus);
	file(name, "format/event", "config:0-15");
	file(name, "format/long", "config1:0");
	file(name, "events/cpu_cycles", "event=0x0011");
	file(name, "events/inst_retired", "event=0x0008");
}

static void add_box(const char *name, const char *type)
{
	file(name, "type", type);
	file(name, "cpumask", "0,4");
	file(name, "format/event", "config:0-7,32-35");
	file(name, "format/umask", "config:8-15");
	file(name, "format/port", "config2:4-7");
	file(name, "events/reads", "event=0x104,umask=3");
	file(name, "events/reads.scale", "6.103515625e-5");
	file(name, "events/reads.unit", "MiB");
	file(name, "events/port_busy", "event=9,port=?");
}

FIXTURE(events){};

FIXTURE_SETUP(events)
{
	scratch_enter();
	setenv("SYSFS_PATH", ".", true);
}

FIXTURE_TEARDOWN(events)
{
	scratch_leave();
}

static void big_little(void)
{
	add_core("armv8_cortex_a53", "8", "0-3");
	add_core("armv8_cortex_a72", "9", "4-5");
	file("armv8_cortex_a72", "events/br_retired", "event=0x0021");
	add_box("uncore_imc_0", "12");
	add_box("uncore_imc_1", "13");
}

/* Such as "8:11 9:11u; 1:2", or the error. */
static const char *encoded(const char *text)
{
	static struct error out;
	struct pmc_events events = { 0 };
	char *end = out.text;
	int ret = events_parse(&events, text, &out);

	for (size_t i = 0; !ret && i < events.list.count; i++) {
		vec_for_each(part, &events.list.at[i].parts) {
			const struct perf_event_attr *attr = &part->attr;
			bool first = part == events.list.at[i].parts.at;

			end += sprintf(end, "%s%u:%llx", first ? i ? "; " : "" : " ", attr->type,
				       attr->config);
			if (attr->config1 || attr->config2)
				end += sprintf(end, ",%llx,%llx", attr->config1, attr->config2);
			end = stpcpy(end, attr->exclude_kernel ? "u" :
					  attr->exclude_user   ? "k" :
								 "");
		}
	}
	events_free(&events);
	return out.text;
}

#define EXPECT_ENCODING(text, wanted) EXPECT_STREQ(wanted, encoded(text))
#define EXPECT_ERROR(text, words) \
	EXPECT_NE(NULL, strstr(encoded(text), words)) TH_LOG("it said: %s", encoded(text))

TEST_F(events, portable_names_need_no_sysfs)
{
	EXPECT_ENCODING("cycles,Instructions:u,BRANCH-MISSES:K", "0:0; 0:1u; 0:5k");
	EXPECT_ENCODING(" cs , faults:uk\r\n", "1:3; 1:2");
	EXPECT_ENCODING("L1-dcache-load-misses,dtlb-stores", "3:10000; 3:103");
	EXPECT_ENCODING("r1A8:u,R0x11", "4:1a8u; 4:11");
	EXPECT_ENCODING("instructions,usr,cycles,OS", "0:1u; 0:0k");
}

TEST_F(events, groups_give_their_members)
{
	big_little();
	EXPECT_ENCODING("cs,{faults, r13:k},{ cs }", "1:3; 1:2; 8:13k 9:13k; 1:3");
	EXPECT_ENCODING("{cs,armv8_cortex_a53/event=3,long/}:u,cs", "1:3u; 8:3,1,0u; 1:3");
	EXPECT_ENCODING("{cs,usr,faults}", "1:3u; 1:2");
	EXPECT_ERROR("{cs,faults", "{A,B}");
	EXPECT_ERROR("{cs,{faults}}", "no group in it");
	EXPECT_ERROR("{cs,faults}:S", "sampled by itself");
	EXPECT_ERROR("{}:u", "empty");
}

TEST_F(events, spe_has_a_part_for_each_kind_of_core)
{
	for (int i = 0; i < 2; i++) {
		const char *name = i ? "arm_spe_1" : "arm_spe_0";

		file(name, "type", i ? "21" : "20");
		file(name, "cpumask", i ? "4-5" : "0-3");
		file(name, "format/ts_enable", "config:0");
		file(name, "format/jitter", "config:16");
		file(name, "format/min_latency", "config2:0-11");
	}
	EXPECT_ENCODING("arm_spe:u", "20:10001u 21:10001u");
	EXPECT_ENCODING("arm_spe//k", "20:10001k 21:10001k");
	EXPECT_ENCODING("arm_spe_1/jitter=0,min_latency=32/", "21:1,0,20");
}

TEST_F(events, without_spe_the_error_names_what_there_is)
{
	big_little();
	EXPECT_ERROR("arm_spe", "has no SPE");
	EXPECT_ERROR("arm_spe_0//", "hardware counters");
}

TEST_F(events, each_kind_of_core_gets_a_part)
{
	big_little();
	EXPECT_ENCODING("cycles:u", "8:11u 9:11u");
	EXPECT_ENCODING("INST_RETIRED,r13", "8:8 9:8; 8:13 9:13");
	EXPECT_ENCODING("branches", "0:800000004 9:21");
	EXPECT_ENCODING("armv8_cortex_a72/long,inst_retired/k,cs", "9:8,1,0k; 1:3");
}

TEST_F(events, an_uncore_units_boxes_are_summed)
{
	struct pmc_event event;
	struct error err;

	big_little();
	EXPECT_ENCODING("reads", "12:100000304 13:100000304");
	EXPECT_ENCODING("IMC/umask=1,Reads/", "12:100000104 13:100000104");
	EXPECT_ENCODING("uncore_imc_1/port_busy,port=3/", "13:9,0,30");
	ASSERT_EQ(0, event_parse(&event, "imc/reads,name=dram/", &err));
	EXPECT_STREQ("dram", event.name);
	EXPECT_STREQ("MiB", event.unit);
	EXPECT_TRUE(event.scale == 1.0 / 16384 && event.uncore);
	EXPECT_TRUE(event_covers(&event, 4) && !event_covers(&event, 1));
	event_free(&event);
}

TEST_F(events, mistakes_are_explained)
{
	big_little();
	add_box("l3", "14");
	EXPECT_ERROR("instrcutions", "unknown event instrcutions: did you mean instructions");
	EXPECT_ERROR("inst_retierd", "did you mean inst_retired");
	EXPECT_ERROR("l3/raeds/", "did you mean l3/reads/");
	EXPECT_ERROR("l4/reads/", "no PMU l4");
	EXPECT_ERROR("reads", "several PMUs have it");
	EXPECT_ERROR("l3/port_busy/", "needs a value for port");
	EXPECT_ERROR("l3/umask=256/", "0x100 does not fit");
	EXPECT_ERROR("l3/umask=one/", "takes a number");
	EXPECT_ERROR("l3/reads,name=/", "name= needs a value");
	EXPECT_ERROR("l3/reads/u", "cannot tell user from kernel");
	EXPECT_ERROR("l3/reads", "write PMU/EVENT/");
	EXPECT_ERROR("cycles:pp", "not :pp");
	EXPECT_ERROR("cycles,,cs", "is empty");
	EXPECT_ERROR("\033[31m", "unknown event ?[31m");
}

#if HAVE_PFM && defined(__x86_64__)
static void pretend(const char *processor)
{
	setenv("LIBPFM_FORCE_PMU", processor, true);
	file("cpu", "type", "4");
	file("uncore", "type", "7");
	file("uncore", "cpumask", "0");
}

static void expect_core(struct __test_metadata *_metadata)
{
	EXPECT_ENCODING("INST_RETIRED.X87,inst_retired.mmx,INST_RETIRED:MMX:u",
			"4:2c0; 4:4c0; 4:4c0u");
	EXPECT_ENCODING("L2_WRITE.LOCK.E_STATE,L3_LAT_CACHE.MISS", "4:4027; 4:412e");
	EXPECT_ENCODING("INST_RETIRED.MMX,cmask=2,inv,edge,os", "4:28404c0k");
	EXPECT_ENCODING("inst_retired:x87:c=2:i:e:k=1", "4:28402c0k");
	EXPECT_ENCODING("OFF_CORE_RESPONSE_0,rsp=DMND_RFO+UNCORE_HIT", "4:1b7,102,0");
	EXPECT_ERROR("INST_RETIRED.X86", "did you mean INST_RETIRED.X87");
}

static void expect_uncore(struct __test_metadata *_metadata)
{
	EXPECT_ENCODING("QMC_ISOC_FULL.READ.CH1,qmc_isoc_full.read.ch2", "7:228; 7:428");
	EXPECT_ENCODING("UNC_QMC_ISOC_FULL:READ_CH1,L3_MISS.ANY,cmask=1", "7:228; 7:1000309");
	EXPECT_ENCODING("GQ_DATA.TO_L3,QHL_TO_QMC_BYPASS", "7:205; 7:126");
}

TEST_F(events, nehalem_takes_freebsd_names)
{
	pretend("nhm");
	expect_core(_metadata);
}

TEST_F(events, westmere_takes_freebsd_names)
{
	pretend("wsm");
	expect_core(_metadata);
}

TEST_F(events, nehalems_uncore_takes_freebsd_names)
{
	pretend("nhm_unc");
	expect_uncore(_metadata);
}

TEST_F(events, westmeres_uncore_takes_freebsd_names)
{
	pretend("wsm_unc");
	expect_uncore(_metadata);
}
#endif

TEST_HARNESS_MAIN
