/* Writes a changed JSON document over its old text, so that the user's own values keep their spelling. Pure. */
#pragma once
#include "base/json.h"

/*
 * Makes `text`, which is valid JSON or blank, hold `value`. What has not changed is copied byte for byte;
 * the rest follows the text's indentation and line endings.
 */
void json_rewrite(GString *text, const json_t *value);
