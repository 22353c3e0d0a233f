/* JSON, JSON Lines or YAML as JSON values, with the place of each scalar member in the text. Pure. */
#pragma once
#include "base/json.h"

typedef enum {
	NOTATION_JSON,
	NOTATION_YAML_BLOCK,
	NOTATION_YAML_FLOW,
} Notation;

/* In bytes. The value's span includes its quotes. */
typedef struct {
	size_t key, start, end;
	size_t line, column; /* of the key; from 1 and from 0 */
	Notation notation;
	char quote; /* around the value, or 0 */
} MemberPlace;

typedef struct {
	json_t *root;
	GHashTable *places; /* MemberPlace, by the address of the key in its object */
	json_t *key_lines;  /* of a YAML root mapping: the line of each key */
} Document;

/* Failures are EXIT_USAGE, with the line. Of JSON Lines, the root is an array. For YAML, see yaml_document.h. */
Document *document_from_json(const char *text, const char *name, GError **error);
Document *document_from_json_lines(const char *text, const char *name, GError **error);

Document *document_new(void);
void document_free(Document *document);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Document, document_free)

void document_set_place(Document *document, const json_t *object, const char *key, MemberPlace place);

/* NULL if the member is not written there as a scalar, or if `document` is NULL. */
const MemberPlace *document_place(const Document *document, const json_t *object, const char *key);

/* The place of the object's first member that has one, or NULL. */
const MemberPlace *document_first_place(const Document *document, const json_t *object);
