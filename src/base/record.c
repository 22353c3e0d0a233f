#include "base/record.h"

#include "base/text.h"

#define INTEGER_BOUND (INT64_C(1) << 60)

/* The member that `field` describes. */
#define AT(Type, record, field) (*(Type *)((const char *)(record) + (field)->offset))

int record_enum_value(const char *const *names, const char *name)
{
	for (int i = 0; names[i]; i++)
		if (text_equal(names[i], name))
			return i;
	return -1;
}

static json_t *list_to_json(const RecordType *type, const GPtrArray *list)
{
	json_t *array = record_list_count(list) ? json_array() : NULL;
	EACH (void, item, list)
		json_array_append_new(array, record_to_json(type, item));
	return array;
}

static json_t *struct_to_json(const RecordType *type, const void *record)
{
	json_auto_t *object = record_to_json(type, record);
	return json_object_size(object) ? json_incref(object) : NULL;
}

/* NULL for a value that is left out. */
static json_t *field_to_json(const Field *field, const void *record)
{
	switch (field->kind) {
	case FIELD_INTEGER:
	case FIELD_AMOUNT:
		return AT(int64_t, record, field) ? json_integer(AT(int64_t, record, field)) : NULL;
	case FIELD_NUMBER:
		return AT(double, record, field) != 0 ? json_amount(AT(double, record, field)) : NULL;
	case FIELD_BOOL:
		return AT(bool, record, field) ? json_true() : NULL;
	case FIELD_ENUM:
		return AT(int, record, field) ? json_string(field->names[AT(int, record, field)]) : NULL;
	case FIELD_TEXT:
		return AT(char *, record, field) ? json_text(AT(char *, record, field)) : NULL;
	case FIELD_TEXTS:
		return strings_count(AT(GStrv, record, field)) ? json_strings(AT(GStrv, record, field)) : NULL;
	case FIELD_JSON:
		return json_incref(AT(json_t *, record, field));
	case FIELD_STRUCT:
		return struct_to_json(field->type, &AT(char, record, field));
	case FIELD_LIST:
		return list_to_json(field->type, AT(GPtrArray *, record, field));
	}
	g_assert_not_reached();
}

json_t *record_to_json(const RecordType *type, const void *record)
{
	json_t *object = json_object();
	for (const Field *field = type->fields; field->name; field++) {
		json_t *value = field_to_json(field, record);
		if (value)
			json_object_set_new_nocheck(object, field->name, value);
	}
	return object;
}

static bool list_from_json(const RecordType *type, GPtrArray **list, const json_t *array)
{
	for (size_t i = 0; i < json_array_size(array); i++)
		if (!record_from_json(type, record_list_add(type, list, NULL), json_array_get(array, i)))
			return false;
	return json_is_array(array);
}

static bool field_from_json(const Field *field, void *record, json_t *value)
{
	switch (field->kind) {
	case FIELD_INTEGER:
		AT(int64_t, record, field) = CLAMP(json_integer_value(value), -INTEGER_BOUND, INTEGER_BOUND);
		return json_is_integer(value);
	case FIELD_AMOUNT:
		AT(int64_t, record, field) = json_integer_value(value);
		return json_is_integer(value);
	case FIELD_NUMBER:
		AT(double, record, field) = json_number_value(value);
		return json_is_number(value);
	case FIELD_BOOL:
		AT(bool, record, field) = json_is_true(value);
		return json_is_boolean(value);
	case FIELD_ENUM:
		AT(int, record, field) = record_enum_value(field->names, json_string_value(value));
		return AT(int, record, field) >= 0;
	case FIELD_TEXT:
		AT(char *, record, field) = g_strdup(json_string_value(value));
		return json_is_string(value);
	case FIELD_TEXTS:
		AT(GStrv, record, field) = json_to_strings(value);
		return json_is_array(value);
	case FIELD_JSON:
		AT(json_t *, record, field) = json_incref(value);
		return true;
	case FIELD_STRUCT:
		return record_from_json(field->type, &AT(char, record, field), value);
	case FIELD_LIST:
		return list_from_json(field->type, &AT(GPtrArray *, record, field), value);
	}
	g_assert_not_reached();
}

bool record_from_json(const RecordType *type, void *record, const json_t *object)
{
	for (const Field *field = type->fields; field->name; field++) {
		json_t *value = json_object_get(object, field->name);
		if (value && !json_is_null(value) && !field_from_json(field, record, value))
			return false;
	}
	return json_is_object(object);
}

/* Through JSON, so that a copy is exactly what a reader of the stored record would get. */
void record_copy(const RecordType *type, void *to, const void *from)
{
	json_auto_t *object = record_to_json(type, from);
	record_clear(type, to);
	bool read = record_from_json(type, to, object);
	g_assert(read);
}

static void field_free(const Field *field, void *record)
{
	if (field->kind == FIELD_TEXT)
		g_free(AT(char *, record, field));
	else if (field->kind == FIELD_TEXTS)
		g_strfreev(AT(GStrv, record, field));
	else if (field->kind == FIELD_JSON)
		json_decref(AT(json_t *, record, field));
	else if (field->kind == FIELD_STRUCT)
		record_clear(field->type, &AT(char, record, field));
	else if (field->kind == FIELD_LIST)
		record_list_clear(field->type, &AT(GPtrArray *, record, field));
}

bool record_set_field(const Field *field, void *record, json_t *value)
{
	field_free(field, record);
	return field_from_json(field, record, value);
}

void record_clear(const RecordType *type, void *record)
{
	for (const Field *field = type->fields; field->name; field++)
		field_free(field, record);
	memset(record, 0, type->size);
}

void *record_list_add(const RecordType *type, GPtrArray **list, const void *from)
{
	void *record = g_malloc0(type->size);
	if (from)
		record_copy(type, record, from);
	if (!*list)
		*list = g_ptr_array_new_with_free_func(g_free);
	g_ptr_array_add(*list, record);
	return record;
}

void record_list_remove(const RecordType *type, GPtrArray *list, void *record)
{
	record_clear(type, record);
	g_ptr_array_remove(list, record);
}

void record_list_clear(const RecordType *type, GPtrArray **list)
{
	EACH (void, item, *list)
		record_clear(type, item);
	g_clear_pointer(list, g_ptr_array_unref);
}

size_t record_list_count(const GPtrArray *list)
{
	return list ? list->len : 0;
}
