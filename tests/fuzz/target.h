/*
 * A fuzz target feeds any bytes to one reader, and to what consumes its result. It asserts what must hold
 * whatever the input; the sanitizers find the rest. No target runs a command that its input names.
 */
#pragma once
#include "base/json.h"

typedef struct {
	const char *name; /* also its folder under corpus/ */
	void (*feed)(const GString *input);
} Target;

/* Ends in { 0 }. */
extern const Target TARGETS[];

void feed_acp(const GString *input);
void feed_agent(const GString *input);
void feed_contract(const GString *input);
void feed_hook(const GString *input);
void feed_list(const GString *input);
void feed_mcp(const GString *input);
void feed_options_file(const GString *input);
void feed_output(const GString *input);
void feed_remote(const GString *input);
void feed_settings(const GString *input);
void feed_store(const GString *input);

/* A folder of this process's own, resolved, which goes when it exits. */
const char *scratch_folder(void);

/* Writes a file there, with its folders, and returns its path. */
char *scratch_write(const char *name, const GString *content);

/* A reader gives a result, or else an error with something to say. */
void assert_answered(const void *result, const GError *error);
