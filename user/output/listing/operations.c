// SPDX-License-Identifier: MIT
/* Lists the record of a sampled operation, as one line of the packet listing. */
#include "output/listing/listing.h"

static const struct {
	const char *label;
	enum operation_field field;
	bool hex;
} listed[] = {
	{ " subclass=0x", FIELD_SUBCLASS, true },
	{ " target=0x", FIELD_TARGET, true },
	{ " previous=0x", FIELD_PREVIOUS_TARGET, true },
	{ " address=0x", FIELD_DATA_ADDRESS, true },
	{ " physical=0x", FIELD_PHYSICAL_ADDRESS, true },
	{ " latency=", FIELD_LATENCY, false },
	{ " issue=", FIELD_ISSUE_LATENCY, false },
	{ " translation=", FIELD_TRANSLATION_LATENCY, false },
	{ " source-code=", FIELD_SOURCE, false },
	{ " context-el1=", FIELD_CONTEXT_EL1, false },
	{ " context-el2=", FIELD_CONTEXT_EL2, false },
	{ " timestamp=", FIELD_TIMESTAMP, false },
};

static char *put_events(struct printer *printer, char *at, u64 events)
{
	const char *separator = " events=";

	for (; events; events &= events - 1) {
		unsigned int event = __builtin_ctzll(events);
		const char *name = operation_event_name(event);

		at = put_text(printer, at, separator, strlen(separator));
		at = name ? stpcpy(at, name) : put_decimal(at, event);
		separator = ",";
	}
	return at;
}

static char *put_origin(char *at, const struct sample *sample)
{
	if (sample->pid != NO_TID)
		at = put_decimal(stpcpy(at, " pid="), (u32)sample->pid);
	if (sample->tid != NO_TID)
		at = put_decimal(stpcpy(at, " tid="), (u32)sample->tid);
	return sample->time ? put_time(stpcpy(at, " time="), sample->time, true) : at;
}

void operation_write(struct trace_output *out, const struct sample *sample)
{
	const struct operation *operation = sample->operation;
	char *at = printer_room(&out->printer);

	at = sample->cpu == NO_CPU ? stpcpy(at, "-") : put_decimal(at, (u32)sample->cpu);
	at = put_decimal(stpcpy(at, " "), operation->offset);
	at = stpcpy(stpcpy(at, " "), operation_kind_name(operation->kind));
	at = put_hex(stpcpy(at, " pc=0x"), sample->address);
	at = put_origin(put_decimal(stpcpy(at, " el="), operation->el), sample);
	at = put_events(&out->printer, at, operation->fields[FIELD_EVENTS]);
	for (size_t i = 0; i < ARRAY_SIZE(listed); i++) {
		u64 value = operation->fields[listed[i].field];

		if (!operation_has(operation, listed[i].field))
			continue;
		at = put_text(&out->printer, at, listed[i].label, strlen(listed[i].label));
		at = listed[i].hex ? put_hex(at, value) : put_decimal(at, value);
	}
	if (operation->source != SOURCE_UNKNOWN)
		at = stpcpy(stpcpy(at, " source="), data_source_name(operation->source));
	printer_end_line(&out->printer, at);
	out->decoded = out->passed = true;
}
