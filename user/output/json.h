/* SPDX-License-Identifier: MIT */
/*
 * Streams JSON, so that a long array need not be held in memory. Every function here steals the
 * reference that it is given. Only for builds with HAVE_JANSSON.
 */
#ifndef OUTPUT_JSON_H
#define OUTPUT_JSON_H

#include <jansson.h>
#include <stdio.h>

#include "base/vec.h"

#define JSON_FORMAT_VERSION 1

struct json_stream {
	FILE *out;
	unsigned int depth;
	bool follows; /* the open array has an element already */
};

/* Begins an object with @members, which is not empty, and opens its last member, array @key. */
void json_stream_open(struct json_stream *stream, json_t *members, const char *key);
void json_stream_add(struct json_stream *stream, json_t *element);
/* Ends the array, and opens another member of its object. */
void json_stream_next(struct json_stream *stream, const char *key);
/* Ends the array and its object. */
void json_stream_close(struct json_stream *stream);

struct json_member {
	const char *key;
	json_t *value; /* NULL leaves the member out */
};

/* `JSON_OBJECT({ "name", json_text(name) }, { "count", json_count(count) })` */
#define JSON_OBJECT(...) JSON_EXTEND(allocated(json_object()), __VA_ARGS__)
/* Adds members to @object, and gives it back. */
#define JSON_EXTEND(object, ...) \
	json_add_members(object, (const struct json_member[]){ __VA_ARGS__, { 0 } })
json_t *json_add_members(json_t *object, const struct json_member *members);

/* Makes an array with the value of @element for each @item of a VEC. */
#define JSON_ARRAY(item, vec, ...)                                  \
	({                                                          \
		json_t *array_ = allocated(json_array());           \
                                                                    \
		vec_for_each(item, vec)                             \
			json_array_append_new(array_, __VA_ARGS__); \
		array_;                                             \
	})

json_t *json_address(u64 address);

/* @text has been through text_clean(). NULL gives null. */
static inline json_t *json_text(const char *text)
{
	return text ? json_string(text) : json_null();
}

/* The same, and frees @text. */
static inline json_t *json_take_text(char *text)
{
	json_t *value = json_text(text);

	free(text);
	return value;
}

static inline json_t *json_count(u64 count)
{
	return json_integer(min(count, INT64_MAX));
}

/* A member that is left out unless @present. */
static inline json_t *json_count_if(bool present, u64 count)
{
	return present ? json_count(count) : NULL;
}

/* A thread's or a CPU's number. NO_TID and NO_CPU give null. */
static inline json_t *json_id(s32 id)
{
	return id == -1 ? json_null() : json_integer(id);
}

#endif
