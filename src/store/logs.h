/* The logs of checks, under evidence/ in a goal's folder. A log is named by its content, so it is written once. */
#pragma once
#include "base/file.h"
#include "state/state.h"

#define LOGS_FOLDER "evidence"
#define LOG_MAX_BYTES MIB

/* Stores the log durably, and fills in evidence->log and evidence->log_sha256. */
MUST_CHECK bool logs_store(const char *folder, Evidence *evidence, const GString *log, GError **error);

/* The log, or NULL if it is missing or does not match its hash. */
GString *logs_read(const char *folder, const Evidence *evidence);
bool logs_intact(const char *folder, const Evidence *evidence);
