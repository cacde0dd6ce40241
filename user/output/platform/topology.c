// SPDX-License-Identifier: MIT
#include "output/platform/topology.h"

#if HAVE_JANSSON
#include "output/json.h"
#endif

/* A link, seen from the device that it feeds. */
struct input_link {
	const struct topology_device *from;
	const struct topology_link *link;
};

struct topology_row {
	char *branch;
	const struct topology_device *device;
	const struct topology_link *link; /* NULL at a root */
	bool repeated;
};

struct drawing {
	const struct topology *topology;
	bool *shown;
	VEC(struct topology_row) rows;
};

static int feed_order(const void *left, const void *right)
{
	const struct input_link *a = left, *b = right;

	return compare(a->link->peer_port, b->link->peer_port) ?: compare(a->from, b->from);
}

static char *feed_label(const struct topology_device *device, const struct input_link *feed,
			const char *indent, bool last)
{
	char port[16] = "-";

	if (device->kind == TOPOLOGY_FUNNEL || device->kind == TOPOLOGY_STATIC_FUNNEL)
		snprintf(port, sizeof(port), "%u", feed->link->peer_port);
	return xasprintf("%s%c-%s %s", indent, last ? '`' : '|', port, feed->from->name);
}

/* Each device is expanded once, so the recursion ends even if the topology has a loop. */
/* NOLINTNEXTLINE(misc-no-recursion) */
static void draw(struct drawing *drawing, struct topology_row row, const char *indent)
{
	size_t index = row.device - drawing->topology->devices.at;
	VEC(struct input_link) feeds = { 0 };

	vec_for_each(from, &drawing->topology->devices)
		vec_for_each(link, &from->outputs)
			if (link->peer == index)
				vec_push(&feeds, (struct input_link){ from, link });
	vec_sort(&feeds, feed_order);
	row.repeated = drawing->shown[index] && feeds.count;
	drawing->shown[index] = true;
	vec_push(&drawing->rows, row);

	for (size_t i = 0; !row.repeated && i < feeds.count; i++) {
		const struct input_link *feed = &feeds.at[i];
		bool last = i + 1 == feeds.count;
		char *deeper = xasprintf("%s%c   ", indent, last ? ' ' : '|');

		draw(drawing,
		     (struct topology_row){ .branch = feed_label(row.device, feed, indent, last),
					    .device = feed->from,
					    .link = feed->link },
		     deeper);
		free(deeper);
	}
	vec_free(&feeds);
}

static void draw_roots(struct drawing *drawing, bool ends_only)
{
	const struct topology *topology = drawing->topology;

	for (int kind = TOPOLOGY_TRBE; kind >= TOPOLOGY_OTHER; kind--)
		vec_for_each(device, &topology->devices)
			if ((int)device->kind == kind &&
			    !drawing->shown[device - topology->devices.at] &&
			    !(ends_only && device->outputs.count))
				draw(drawing,
				     (struct topology_row){ .branch = xstrdup(device->name),
							    .device = device },
				     "");
}

static void describe(const struct topology *topology, const struct topology_row *row, char *text,
		     size_t size)
{
	const struct topology_device *device = row->device;
	bool replicator =
		device->kind == TOPOLOGY_REPLICATOR || device->kind == TOPOLOGY_STATIC_REPLICATOR;
	bool stranded = topology_is_trace_unit(device) && !topology->links_missing &&
			!topology_sink_of(topology, device);
	char detail[32] = "";

	if (device->cpu >= 0)
		snprintf(detail, sizeof(detail), ", CPU %d", device->cpu);
	else if (replicator && row->link)
		snprintf(detail, sizeof(detail), ", output %u", row->link->port);
	snprintf(text, size, "%s%s%s%s", topology_kind_name(device->kind), detail,
		 device->disabled ? ", disabled" :
		 stranded	  ? ", reaches no sink" :
				    "",
		 row->repeated ? ", fed as above" : "");
}

static void write_rows(FILE *out, const struct drawing *drawing)
{
	int names = strlen("Device"), kinds = strlen("Kind");
	char text[128];

	vec_for_each(row, &drawing->rows) {
		describe(drawing->topology, row, text, sizeof(text));
		names = max(names, (int)strlen(row->branch));
		kinds = max(kinds, (int)strlen(text));
	}
	fprintf(out, "%-*s  %-*s  Driver\n", names, "Device", kinds, "Kind");
	vec_for_each(row, &drawing->rows) {
		describe(drawing->topology, row, text, sizeof(text));
		fprintf(out, "%-*s  %-*s  %s\n", names, row->branch, kinds, text,
			row->device->driver ?: "-");
	}
}

void topology_write_text(FILE *out, const struct topology *topology)
{
	struct drawing drawing = { .topology = topology };

	drawing.shown = xcalloc(topology->devices.count, sizeof(*drawing.shown));
	draw_roots(&drawing, true);
	draw_roots(&drawing, false);
	write_rows(out, &drawing);
	if (topology->links_missing)
		fputs("\nUnder ACPI a device's links show only while it has a driver: load tracetool.ko.\n",
		      out);
	vec_for_each(row, &drawing.rows)
		free(row->branch);
	vec_free(&drawing.rows);
	free(drawing.shown);
}

#if HAVE_JANSSON
static json_t *json_outputs(const struct topology *topology, const struct topology_device *device)
{
	return JSON_ARRAY(
		link, &device->outputs,
		JSON_OBJECT({ "port", json_count(link->port) },
			    { "device", json_text(topology->devices.at[link->peer].name) },
			    { "input", json_count(link->peer_port) }));
}

static json_t *json_device(const struct topology *topology, const struct topology_device *device)
{
	bool unit = topology_is_trace_unit(device);
	const struct topology_device *sink = unit ? topology_sink_of(topology, device) : NULL;

	return JSON_OBJECT({ "name", json_text(device->name) },
			   { "kind", json_text(topology_kind_name(device->kind)) },
			   { "cpu", device->cpu >= 0 ? json_count(device->cpu) : NULL },
			   { "enabled", json_boolean(!device->disabled) },
			   { "driver", json_text(device->driver) },
			   { "sink", unit ? json_text(sink ? sink->name : NULL) : NULL },
			   { "outputs", json_outputs(topology, device) });
}

void topology_write_json(FILE *out, const struct topology *topology)
{
	struct json_stream stream = { .out = out };

	json_stream_open(
		&stream,
		JSON_OBJECT({ "version", json_count(JSON_FORMAT_VERSION) },
			    { "links_missing", topology->links_missing ? json_true() : NULL }),
		"devices");
	vec_for_each(device, &topology->devices)
		json_stream_add(&stream, json_device(topology, device));
	json_stream_close(&stream);
}
#endif
