/* YAML as JSON values. Pure. */
#pragma once
#include "lists/document.h"

/*
 * Every scalar but null stays the text that was written, so that an id such as 1.10 survives. Duplicate keys,
 * cyclic aliases, aliases that multiply the size, deep nesting and a second document are EXIT_USAGE, with the line.
 */
Document *yaml_document_parse(const char *text, const char *name, GError **error);
