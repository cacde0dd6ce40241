// SPDX-License-Identifier: MIT
#include "input/snapshot/devices.h"

#include <fnmatch.h>
#include <stdio.h>
#include <strings.h>

#include "base/text.h"
#include "input/gap.h"
#include "input/registers.h"
#include "input/snapshot/path.h"

#define DEVICES_MAX 4096
#define DEVICES_SIZE_MAX (16 * MIB)

static bool matches(const char *pattern, const char *text)
{
	return !fnmatch(pattern, text, FNM_CASEFOLD);
}

/* "cpu_3" is CPU 3. Names such as "Cortex-A53_0" count within a cluster, so order decides. */
static s32 cpu_number(const char *name, s32 earlier_cores)
{
	u64 number;

	if (matches("cpu*", name) && text_to_number(name + 3 + strspn(name + 3, "_-"), &number) &&
	    number <= INT16_MAX)
		return (s32)number;
	return earlier_cores;
}

static void device_identify(struct device *device, s32 *cores)
{
	const struct ini_section *section = ini_section(&device->ini, "device");

	device->name = ini_value(section, "name") ?: "";
	device->class = ini_value(section, "class") ?: "";
	device->type = ini_value(section, "type") ?: "";
	device->location = ini_value(section, "location") ?: "";
	device->cpu =
		matches("core", device->class) ? cpu_number(device->name, (*cores)++) : NO_CPU;
}

int devices_load(struct devices *devices, const char *directory, const struct ini_section *list,
		 notice_fn *notice, struct error *err)
{
	size_t size = 0;
	s32 cores = 0;

	if (list->entries.count > DEVICES_MAX)
		return fail_limit(err, DEVICES_MAX, "devices");
	vec_for_each(entry, &list->entries) {
		if (!*entry->value)
			return fail(err, "[device_list] gives %s no file", entry->key);
		if (!snapshot_has(directory, entry->value)) {
			notify(notice, "the snapshot lacks %s, so that device is left out",
			       entry->value);
			continue;
		}
		vec_push(&devices->all, (struct device){ 0 });
		if (ini_load(&vec_last(&devices->all)->ini, directory, entry->value, err))
			return -1;
		size += vec_last(&devices->all)->ini.size;
		if (size > DEVICES_SIZE_MAX)
			return fail_limit(err, DEVICES_SIZE_MAX / MIB, "MiB of devices' ini files");
		device_identify(vec_last(&devices->all), &cores);
	}
	return 0;
}

void devices_free(struct devices *devices)
{
	vec_for_each(device, &devices->all)
		ini_free(&device->ini);
	vec_free(&devices->all);
}

static bool device_is(const struct device *device, const char *name)
{
	return *name == '@' ? !strcasecmp(device->location, name + 1) :
			      !strcasecmp(device->name, name);
}

const struct device *devices_core_of(const struct devices *devices, const struct ini_section *pairs,
				     const struct device *unit)
{
	char *location = xasprintf("@%s", unit->location);
	const char *name = NULL;

	vec_for_each(pair, &pairs->entries)
		if (!name &&
		    (ini_list_has(pair->value, unit->name) || ini_list_has(pair->value, location)))
			name = pair->key;
	free(location);
	vec_for_each(core, &devices->all)
		if (name && core != unit && device_is(core, name))
			return core;
	return NULL;
}

bool device_protocol(const struct device *unit, enum protocol *protocol)
{
	for (*protocol = 0; unit->cpu == NO_CPU && *protocol < PROTOCOL_COUNT; ++*protocol) {
		for (size_t i = 0; i < ARRAY_SIZE(protocols->device_prefixes); i++) {
			const char *prefix = protocols[*protocol].device_prefixes[i];

			if (prefix && !strncasecmp(unit->type, prefix, strlen(prefix)))
				return true;
		}
	}
	return false;
}

/* Cortex-M55, ARMv8.1-M, ARMv8-M.Main, ARMv7E-M, STAR-MC1, SC300; Cortex-R52, ARMv8-R, ARM-AA64-R.
 */
static enum core_profile core_profile(const char *type)
{
	if (matches("*cortex*m[0-9]*", type) || matches("*v[6-9]*m", type) ||
	    matches("*v[6-9]*[-0-9]m[!a-z]*", type) || matches("star-mc*", type) ||
	    matches("sc[03]00", type))
		return PROFILE_M;
	if (matches("*cortex*r[0-9]*", type) || matches("*v[6-9]*-r*", type) ||
	    matches("arm-aa64-r", type))
		return PROFILE_R;
	return PROFILE_A;
}

/* A key may go on with the register's number or size: "TRCIDR0(id:0x78,size:32)". */
static bool register_read(struct registers *registers, const struct ini_entry *entry)
{
	char name[32];
	u64 value;

	snprintf(name, sizeof(name), "%.*s", (int)strcspn(entry->key, "( \t"), entry->key);
	if (!text_to_number(entry->value, &value))
		return !registers_set(registers, name, 0);
	registers_set(registers, name, value);
	return true;
}

int device_describe(const struct device *unit, const struct device *core, struct source *source,
		    notice_fn *notice, struct error *err)
{
	struct registers registers = { .source = source };

	snprintf(source->name, sizeof(source->name), "%s", unit->name);
	text_clean(source->name);
	if (!core && source_protocol(source)->engine)
		notify(notice, "[core_trace_sources] pairs %s with no core in [device_list]",
		       source->name);
	source->cpu = core ? core->cpu : NO_CPU;
	source->profile = core ? core_profile(core->type) : PROFILE_A;
	vec_for_each(entry, &ini_section(&unit->ini, "regs")->entries)
		if (!register_read(&registers, entry))
			return fail(err, "%s: %s is \"%s\": give a decimal or 0x number",
				    unit->ini.name, entry->key, entry->value);
	registers_finish(&registers, notice);
	return 0;
}
