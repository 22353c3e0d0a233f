/* Runs a batch's goals as child processes. A signal stops them, and Ctrl-Z suspends them with their agents. */
#pragma once
#include "batch/batch.h"

Executor *executor_on_this_machine(Batch *batch);
