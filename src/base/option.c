#include "base/option.h"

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
