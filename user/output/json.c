// SPDX-License-Identifier: MIT
#include "base/memory.h"

#if HAVE_JANSSON
#include "output/json.h"

static void write_value(struct json_stream *stream, const char *before, json_t *value, int flags)
{
	char *text = allocated(json_dumps(value, flags));

	fprintf(stream->out, "%s%s%s%s", stream->follows ? "," : "", stream->depth ? "\n" : "",
		before, text);
	free(text);
	json_decref(value);
}

void json_stream_open(struct json_stream *stream, json_t *members, const char *key)
{
	write_value(stream, "{", members, JSON_EMBED);
	fprintf(stream->out, ", \"%s\": [", key);
	stream->depth++;
	stream->follows = false;
}

void json_stream_add(struct json_stream *stream, json_t *element)
{
	write_value(stream, "", element, 0);
	stream->follows = true;
}

void json_stream_next(struct json_stream *stream, const char *key)
{
	fprintf(stream->out, "],\n\"%s\": [", key);
	stream->follows = false;
}

void json_stream_close(struct json_stream *stream)
{
	fputs(--stream->depth ? "]}" : "]}\n", stream->out);
	stream->follows = true;
}

json_t *json_add_members(json_t *object, const struct json_member *members)
{
	for (; members->key; members++)
		if (members->value)
			json_object_set_new_nocheck(object, members->key, members->value);
	return object;
}

json_t *json_address(u64 address)
{
	char text[sizeof("0x") + 16];

	snprintf(text, sizeof(text), "0x%" PRIx64, address);
	return json_string(text);
}
#endif
