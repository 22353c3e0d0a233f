/*
 * Collects output of any length in bounded memory: its head and its tail, with a line between them
 * that says how much was left out. The values of secret-looking environment variables are masked,
 * also where one arrives in two pieces. Pure.
 */
#pragma once
#include "base/error.h"

/* The line between head and tail, around the number of bytes. */
#define CAPTURE_CUT_BEFORE "[... "
#define CAPTURE_CUT_AFTER " bytes left out ...]"

typedef struct Capture Capture;

/* `env` is "NAME=value" entries. The result is never longer than `max_bytes`. */
Capture *capture_new(size_t max_bytes, char *const *env);
void capture_add(Capture *capture, const char *bytes, size_t size);

/* All that was kept so far. */
GString *capture_text(const Capture *capture);

void capture_free(Capture *capture);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Capture, capture_free)
