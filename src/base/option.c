#include "base/option.h"

bool origin_is_file(Origin origin)
{
	return origin == ORIGIN_USER_FILE || origin == ORIGIN_PROJECT_FILE;
}

bool options_merge(const RecordType *type, void *options, const json_t *values, Origin origin)
{
	for (const Field *field = type->fields; field->name; field++) {
		json_t *value = json_object_get(values, field->name);
		Origin *present = (Origin *)((char *)options + field->origin_offset);
		if (!value || *present > origin)
			continue;
		if (!record_set_field(field, options, value))
			return false;
		*present = origin;
	}
	return true;
}

Origin option_origin(const Field *field, const void *options)
{
	return *(const Origin *)((const char *)options + field->origin_offset);
}
