/* From text that a person or a model wrote to commands and ids. */
#pragma once
#include "base/json.h"

/* The words of a command line, or ["sh", "-c", TEXT] if it needs a shell. An unclosed quote is EXIT_USAGE. */
GStrv words_split_command(const char *text, GError **error);

/* Whether text that may be either is a command line, and not a sentence such as "npm test passes". It reads PATH. */
bool words_are_command(const char *text);

/* A kebab-case id of whole words from the start of `text`; `fallback` if it has none in Latin letters. */
char *words_slug(const char *text, size_t max_length, const char *fallback);

/* The ids in use in one list. */
typedef GHashTable IdSet;
IdSet *id_set_new(void);

/* Takes `wanted`, or if that is in use, the first free one of "wanted-2", "wanted-3"... Borrowed from the set. */
const char *id_set_take(IdSet *set, const char *wanted);
