/*
 * Structs that a table of fields describes, so that one codec writes, reads, copies and frees them.
 *
 * A field that is zero, false, NULL or empty is left out of the JSON, and reads back as such. That is
 * what lets a later release add a field without changing anything already stored.
 */
#pragma once
#include "base/json.h"

#include <stddef.h>

typedef enum {
	FIELD_INTEGER, /* int64_t: a count or a time, read as at most 2^60 from 0 so that sums cannot overflow */
	FIELD_AMOUNT,  /* int64_t, of any size */
	FIELD_NUMBER,  /* double; never in what is hashed */
	FIELD_BOOL,    /* bool */
	FIELD_ENUM,    /* an enum, stored as names[value] */
	FIELD_TEXT,    /* char * */
	FIELD_TEXTS,   /* GStrv */
	FIELD_JSON,    /* json_t *, never changed once set */
	FIELD_STRUCT,  /* an embedded struct of `type` */
	FIELD_LIST,    /* GPtrArray * of `type`, made by record_list_add(); NULL when empty */
} FieldKind;

typedef struct RecordType RecordType;

typedef struct {
	const char *name;
	FieldKind kind;
	size_t offset;
	const RecordType *type;
	const char *const *names; /* NULL-terminated */
	size_t origin_offset;     /* of an option's Origin (base/option.h); 0 for any other field */
} Field;

struct RecordType {
	size_t size;
	const Field *fields; /* the last has no name */
};

/* clang-format off */
#define FIELD(Struct, member, ...) { #member, .offset = offsetof(Struct, member), .kind = __VA_ARGS__ }
#define RECORD(Struct, ...) { sizeof(Struct), (const Field[]){ __VA_ARGS__, { 0 } } }
/* clang-format on */

json_t *record_to_json(const RecordType *type, const void *record);

/*
 * Fills a zeroed record; a null is read as an absent field. False if a field has the wrong type. The record must be
 * cleared either way.
 */
MUST_CHECK bool record_from_json(const RecordType *type, void *record, const json_t *object);

/* Replaces the value of one field. False if `value` has the wrong type. */
MUST_CHECK bool record_set_field(const Field *field, void *record, json_t *value);

/* Makes `to` a deep copy of `from`, freeing what it held. */
void record_copy(const RecordType *type, void *to, const void *from);

/* Frees what the fields own, and zeroes the record. */
void record_clear(const RecordType *type, void *record);

/* Appends a copy of `from` (or a zeroed record, for NULL), and returns it. */
void *record_list_add(const RecordType *type, GPtrArray **list, const void *from);
void record_list_remove(const RecordType *type, GPtrArray *list, void *record);
void record_list_clear(const RecordType *type, GPtrArray **list);
size_t record_list_count(const GPtrArray *list);

/* The position of `name` in a NULL-terminated list, or -1. */
int record_enum_value(const char *const *names, const char *name);
